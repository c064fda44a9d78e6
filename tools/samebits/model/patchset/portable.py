"""Which ops may run in portable mode. The kernels' check and `audit` both read this."""

from fnmatch import fnmatchcase
from typing import Annotated

from samebits.base import documents
from samebits.base.documents import Document, like
from samebits.base.project import Project

PATCH = "portable"

_Glob = Annotated[str, like(r"[\w*?\[\]]+", "an op's name, or a glob of names")]


class PortableOps(Document):
    replaced: tuple[_Glob, ...]
    exact: tuple[_Glob, ...]
    inert: tuple[_Glob, ...]
    hidden: tuple[_Glob, ...]

    def allows(self, op: str, rounds: bool, is_real: bool) -> bool:
        def lists(*globs: str) -> bool:
            return any(fnmatchcase(op, glob) for glob in globs)

        if not rounds:
            return not lists(*self.hidden)
        return lists(*self.inert) or (is_real and lists(*self.replaced, *self.exact))


def portable_ops(project: Project) -> PortableOps:
    return documents.load(project.build / "portable.toml", PortableOps)
