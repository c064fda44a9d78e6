"""What a manifest is made of: version ranges, routes, new files and edits."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from samebits.base.documents import Model, RelativePath, like
from samebits.model.release.table import Release

# Where our C++ goes. In a checkout, each patch's code is one rule of this Bazel package.
PACKAGE = "tensorflow/core/kernels/deterministic"
# Where our Python and the compiled library go.
RUNTIME = "tensorflow/python/_samebits"

PATCH_NAME = r"[a-z][a-z0-9]*(-[a-z0-9]+)*"
PatchName = Annotated[str, like(PATCH_NAME, "a patch name, such as 'my-patch-2'")]
OpName = Annotated[str, like(r"\w+", "a name as tf.raw_ops has it, such as 'L2Loss'")]
_Stripped = Annotated[str, StringConstraints(strip_whitespace=True)]
Prose = Annotated[_Stripped, like(r"[^\x00]+", "text: write a sentence")]
OneLine = Annotated[_Stripped, like(r"[^\x00\r\n]+", "one line of text")]
Label = Annotated[str, like(r"[@/:][\w@/:.+-]+", "a Bazel label, such as '//tensorflow/core:lib'")]
Checked = Literal["unchecked"] | Annotated[tuple[OneLine, ...], Field(min_length=1)]
# Whether a patch goes onto an official wheel, into a checkout, or into a pull request.
Route = Literal["overlay", "source", "upstream"]
Language = Literal["python", "c++", "bazel"]

UNCHECKED: Literal["unchecked"] = "unchecked"

_LANGUAGES: dict[str, Language] = {".py": "python", ".cc": "c++", ".h": "c++", "BUILD": "bazel"}
_ENDINGS = {
    **dict.fromkeys([".cc", ".cpp", ".cxx", ".c++", ".c"], ".cc"),
    **dict.fromkeys([".h", ".hpp", ".hxx", ".hh", ".cuh"], ".h"),
    ".cu": ".cu",
    ".py": ".py",
}
_PHRASES = {"before", "after", "remove", "replace", "wrap"}
_KEYS = {
    "python": {"function", *_PHRASES - {"wrap"}, "needs", "insert", "template"},
    "c++": {"function", *_PHRASES, "innermost", "needs", "insert", "template"},
    "bazel": {"rule", "deps", "lists", "insert", "template"},
}
HOLE = re.compile(r"(?m)^( *)\.\.\.$")  # Where the wrapped statement goes.


def _version_range(text: str) -> str:
    try:
        SpecifierSet(text)
    except InvalidSpecifier:
        raise ValueError(f'{text[:80]!r} is not a range, such as "==2.3" or ">=2.3,<2.8"') from None
    return text


Range = Annotated[str, AfterValidator(_version_range)]


class Ranged(Model):
    tensorflow: Range = ""

    def covers(self, release: Release) -> bool:
        return self.holds(Version(release.version))

    def holds(self, version: Version) -> bool:
        """Unlike in pip, 2.3 stands for every 2.3.x, so "==2.3" and "<=2.3" hold 2.3.4."""
        whole, minor = version.base_version, f"{version.major}.{version.minor}"
        return all(
            clause.contains(minor if re.fullmatch(r"\d+\.\d+", clause.version) else whole)
            for clause in SpecifierSet(self.tensorflow)
        )


class Routed(Model):
    route: Route | Annotated[tuple[Route, ...], Field(min_length=1)] | None = None  # None for all.

    def serves(self, route: Route) -> bool:
        return route in self.route if isinstance(self.route, tuple) else self.route in (None, route)


class Files(Ranged, Routed):
    """Templates that are rendered into one folder of the tree."""

    folder: RelativePath | None = None  # Short for `into`, within PACKAGE.
    into: RelativePath = PACKAGE
    templates: tuple[RelativePath, ...]

    @model_validator(mode="before")
    @classmethod
    def _expand_folder(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and "folder" in given):
            return given
        if "into" in given:
            raise ValueError("give 'folder' or 'into', not both")
        return given | {"into": f"{PACKAGE}/{given['folder']}"}

    @model_validator(mode="after")
    def _has_only_what_is_built(self) -> Self:
        for template in self.templates:
            suffix = PurePosixPath(template.removesuffix(".j2")).suffix
            if ending := _ENDINGS.get(suffix.lower()):
                if ending != suffix:
                    raise ValueError(f"the build would skip {template}: make it end in {ending}")
            elif self.serves("overlay"):
                raise ValueError(
                    f"a wheel would lack {template}, since it takes only .h, .cc, .cu and .py "
                    'files. If it is for a checkout, add route = "source"'
                )
        return self


class Edit(Ranged, Routed):
    """One change to a file of upstream's. docs/patches.md explains the anchors."""

    file: RelativePath
    formerly: RelativePath | None = None
    holding: OneLine | None = None  # What marks the right one of the two, if both are there.
    function: OneLine | None = None
    rule: OneLine | None = None
    before: OneLine | None = None
    after: OneLine | None = None
    remove: OneLine | None = None
    replace: OneLine | None = None
    wrap: OneLine | None = None
    innermost: bool = False
    needs: tuple[OneLine, ...] = ()
    insert: str = ""
    template: RelativePath | None = None  # Of the lines to insert.
    deps: tuple[Label, ...] = ()
    lists: tuple[tuple[OpName, OneLine], ...] = ()  # Pairs of another list, and an item for it.
    checked: Checked = UNCHECKED

    @model_validator(mode="after")
    def _suits_its_file(self) -> Self:
        if self.language != "python" and self.serves("overlay"):
            raise ValueError('an official wheel has only Python to edit: add route = "source"')
        given = {key for keys in _KEYS.values() for key in keys if getattr(self, key)}
        if foreign := sorted(given - _KEYS[self.language]):
            raise ValueError(f"'{foreign[0]}' is not for a {self.language} file")
        if len(given & _PHRASES) > 1:
            raise ValueError("give only one of 'before', 'after', 'remove', 'replace' and 'wrap'")
        if self.wrap and len(HOLE.findall(self.insert)) != 1:
            raise ValueError("with 'wrap', one line of 'insert' must be '...'")
        if self.language == "bazel":
            if not (self.rule and given - {"rule"}):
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
        return self.before or self.after or self.remove or self.replace or self.wrap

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
        if self.route == "overlay":
            return "tried on the wheel by every build"
        return UNCHECKED if self.checked == UNCHECKED else f"matched {', '.join(self.checked)}"
