"""The format of patch.toml."""

from typing import Annotated, Self

from packaging.specifiers import SpecifierSet
from packaging.version import Version
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from samebits.documents import Document, Model, RelativePath
from samebits.release.table import Release

PatchName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9]*(-[a-z0-9]+)*$")]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00]+$")]
OneLine = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00\r\n]+$")]


def _version_range(text: str) -> str:
    SpecifierSet(text)
    return text


class Ranged(Model):
    tensorflow: Annotated[str, AfterValidator(_version_range)] = ""

    def covers(self, release: Release) -> bool:
        return Version(release.version).base_version in SpecifierSet(self.tensorflow)


class Files(Model):
    """Templates that are rendered into one folder of the tree."""

    into: RelativePath
    templates: tuple[RelativePath, ...]


class Edit(Ranged):
    """Lines to insert in a Python file of upstream's.

    They go before or after the statement that holds a phrase, or else first in `function`.
    """

    file: Annotated[RelativePath, Field(pattern=r"\.py$")]
    function: OneLine | None = None
    before: OneLine | None = None
    after: OneLine | None = None
    insert: Annotated[str, Field(min_length=1)]

    @model_validator(mode="after")
    def _has_one_anchor(self) -> Self:
        if self.before and self.after:
            raise ValueError("give 'before' or 'after', not both")
        if not (self.function or self.phrase):
            raise ValueError("give an anchor: 'function', 'before' or 'after'")
        return self

    @property
    def phrase(self) -> str | None:
        return self.before or self.after

    @property
    def anchor(self) -> str:
        parts = [self.phrase and repr(self.phrase), self.function and f"function {self.function}"]
        return " in ".join(filter(None, parts))


class Manifest(Document, Ranged):
    title: OneLine
    why: Prose
    ops: tuple[Annotated[str, Field(pattern=r"^\w+$")], ...] = ()
    upstream: Prose | None = None
    requires: tuple[PatchName, ...] = ()
    files: tuple[Files, ...] = ()
    edits: tuple[Edit, ...] = ()
