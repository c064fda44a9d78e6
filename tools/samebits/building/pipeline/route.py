"""The interface of the two ways to patch TensorFlow: from a wheel, and from a checkout."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from samebits.building.apply.plan import Reader, file_of
from samebits.building.compile.flags import BazelFlags
from samebits.building.pipeline.delivery import Built
from samebits.building.render.patch import RenderedPatch
from samebits.model.patchset.parts import Edit
from samebits.model.release.table import Release


@dataclass(frozen=True)
class Fit:
    """Patches whose anchors have all matched, and the unpatched files that they matched."""

    patches: Sequence[RenderedPatch]
    read: Reader
    commit: str | None = None  # A wheel has none.

    def anchors(self) -> Iterator[str]:
        for patch in self.patches:
            for edit in patch.edits:
                what, evidence = describe(edit, file_of(edit, self.read))
                yield f"{patch.name}: {what}\n{evidence}"
            yield from (f"{patch.name}: {hook}" for hook in patch.hooks)


class Route(Protocol):
    """`apply` and `export` write to `out`, or under dist/, and return what to tell the user."""

    @property
    def release(self) -> Release: ...

    def warnings(self) -> Iterator[str]: ...

    def check(self) -> Fit:
        """Tries the patches in memory, and raises if one does not apply."""

    def apply(self, out: Path | None) -> list[str]:
        """Makes one git commit of each patch."""

    def export(self, out: Path | None) -> list[str]:
        """Writes the patches out as files."""

    def fetch(self, flags: BazelFlags) -> None:
        """Downloads everything that the build and the matrix need."""

    def build(self, out: Path, flags: BazelFlags) -> Built: ...


def describe(edit: Edit, file: str) -> tuple[str, str]:
    limits = [edit.tensorflow, "pull requests" if edit.route == "upstream" else ""]
    versions = f" ({', '.join(filter(None, limits))})" if any(limits) else ""
    action = "remove " if edit.remove else ""
    return f"{file}: {action}{edit.anchor}{versions}", f"  upstream's text: {edit.evidence}"
