"""The format of patch.toml."""

from pathlib import PurePosixPath
from typing import Annotated, Literal, Self

from packaging.specifiers import SpecifierSet
from packaging.version import Version
from pydantic import AfterValidator, Field, PositiveInt, StringConstraints, model_validator

from samebits.base.documents import Document, Model, RelativePath
from samebits.model.release.table import Line, Release

PATCH_NAME = r"^[a-z][a-z0-9]*(-[a-z0-9]+)*$"
PatchName = Annotated[str, Field(pattern=PATCH_NAME)]
OpName = Annotated[str, Field(pattern=r"^\w+$")]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00]+$")]
OneLine = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00\r\n]+$")]
# Whether a patch goes onto an official wheel, into a checkout, or into a pull request.
Route = Literal["overlay", "source", "upstream"]
Language = Literal["python", "c++", "bazel"]

UNCHECKED: Literal["unchecked"] = "unchecked"

_LANGUAGES: dict[str, Language] = {".py": "python", ".cc": "c++", ".h": "c++", "BUILD": "bazel"}
_KEYS = {
    "python": {"function", "before", "after", "remove", "replace", "needs", "insert", "template"},
    "c++": {"function", "before", "after", "remove", "needs", "insert", "template"},
    "bazel": {"rule", "deps"},
}


def _version_range(text: str) -> str:
    SpecifierSet(text)
    return text


Range = Annotated[str, AfterValidator(_version_range)]


def _holds(versions: Range, release: Release) -> bool:
    return Version(release.version).base_version in SpecifierSet(versions)


class Ranged(Model):
    tensorflow: Range = ""

    def covers(self, release: Release) -> bool:
        return _holds(self.tensorflow, release)


class Routed(Model):
    route: Route | Annotated[tuple[Route, ...], Field(min_length=1)] | None = None  # None for all.

    def serves(self, route: Route) -> bool:
        return route in self.route if isinstance(self.route, tuple) else self.route in (None, route)


class Files(Ranged, Routed):
    """Templates that are rendered into one folder of the tree."""

    into: RelativePath
    templates: tuple[RelativePath, ...]


class Edit(Ranged, Routed):
    """One change to a file of upstream's. docs/patches.md explains the anchors."""

    file: RelativePath
    formerly: RelativePath | None = None
    function: OneLine | None = None
    rule: OneLine | None = None
    before: OneLine | None = None
    after: OneLine | None = None
    remove: OneLine | None = None
    replace: OneLine | None = None
    needs: tuple[OneLine, ...] = ()
    insert: str = ""
    template: RelativePath | None = None  # Of the lines to insert.
    deps: tuple[Annotated[str, Field(pattern=r"^[@/:][\w@/:.+-]+$")], ...] = ()
    checked: Literal["unchecked"] | Annotated[tuple[OneLine, ...], Field(min_length=1)] = UNCHECKED

    @model_validator(mode="after")
    def _suits_its_file(self) -> Self:
        if self.language != "python" and self.serves("overlay"):
            raise ValueError('an official wheel has only Python to edit: add route = "source"')
        given = {key for keys in _KEYS.values() for key in keys if getattr(self, key)}
        if foreign := sorted(given - _KEYS[self.language]):
            raise ValueError(f"'{foreign[0]}' is not for a {self.language} file")
        if len(given & {"before", "after", "remove", "replace"}) > 1:
            raise ValueError("give only one of 'before', 'after', 'remove' and 'replace'")
        if self.language == "bazel":
            if not (self.rule and self.deps):
                raise ValueError("give a 'rule', and the 'deps' to add to it")
        elif not (self.function or self.phrase):
            raise ValueError("give an anchor: 'function', 'before' or 'after'")
        elif sum(map(bool, [self.insert.strip(), self.template, self.remove])) != 1:
            raise ValueError("give lines to 'insert', their 'template', or a statement to 'remove'")
        return self

    @property
    def language(self) -> Language:
        name = PurePosixPath(self.file)
        if (language := _LANGUAGES.get(name.suffix or name.name)) is None:
            raise ValueError(f"'file' must be one of {', '.join(_LANGUAGES)}")
        return language

    @property
    def phrase(self) -> str | None:
        return self.before or self.after or self.remove or self.replace

    @property
    def anchor(self) -> str:
        parts = [
            self.phrase and repr(self.phrase),
            self.function and f"function {self.function}",
            self.rule and f"rule {self.rule}",
        ]
        return " in ".join(filter(None, parts))

    @property
    def evidence(self) -> str:
        """Which of upstream's own texts the anchor is known to match."""
        return UNCHECKED if self.checked == UNCHECKED else f"matched {', '.join(self.checked)}"


class Proposal(Ranged):
    """What a pull request says, to readers who know nothing of samebits."""

    title: OneLine
    problem: Prose
    approach: Prose
    release_note: Prose
    closes: tuple[PositiveInt, ...] = ()  # Upstream's issues.


class Fault(Model):
    """How stock goes wrong in some ops, and how `audit` knows them."""

    raises_from: Line | None = None  # The first line that refuses them under determinism.
    kernels: tuple[OpName, ...] = ()  # The names of their GPU kernels' templates.
    gradient_of: dict[OpName, tuple[OpName, ...]] = Field(default_factory=dict)
    when: dict[OpName, bool] = Field(default_factory=dict)  # Attributes that a node must state.
    least_inputs: PositiveInt = 1

    def raises_on(self, release: Release) -> bool:
        return bool(self.raises_from and Version(release.line) >= Version(self.raises_from))


class Manifest(Document, Ranged):
    title: OneLine
    why: Prose
    ops: tuple[OpName, ...] = ()
    op_ranges: dict[OpName, Range] = Field(default_factory=dict)  # Where narrower than its own.
    can_skip: bool = False  # For a patch with no ops, whose Python asks whether it is active.
    upstream: Prose | None = None
    fixed_in: Line | None = None
    stock: Fault = Fault()
    requires: tuple[PatchName, ...] = ()
    pull_request: Proposal | None = None
    files: tuple[Files, ...] = ()
    edits: tuple[Edit, ...] = ()

    @model_validator(mode="after")
    def _names_its_own_ops(self) -> Self:
        named = {"op_ranges": [*self.op_ranges], "gradient_of": [*self.stock.gradient_of]}
        for key, ops in named.items():
            for op in ops:
                if op not in self.ops:
                    raise ValueError(f"'{key}' names {op}, which is not one of its 'ops'")
        return self

    def narrowed(self, release: Release) -> Self:
        """With only the ops that it takes over on this release."""
        ops = tuple(op for op in self.ops if _holds(self.op_ranges.get(op, ""), release))
        return self.model_copy(update={"ops": ops})

    def status(self, release: Release) -> str:
        if self.covers(release):
            return "applied"
        if self.fixed_in and Version(release.line) >= Version(self.fixed_in):
            return f"fixed upstream in {self.fixed_in}"
        return "not applicable"

    def has_form(self, route: Route) -> bool:
        """In a checkout, only an edit can make an op reach our kernel."""
        if self.ops and route != "overlay":
            return any(edit.route and edit.serves(route) for edit in self.edits)
        parts: list[Routed] = [*self.files, *self.edits]
        return not parts or any(part.serves(route) for part in parts)
