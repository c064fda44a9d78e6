"""Tries a whole series in memory, so that a miss is found before a file is touched."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from samebits.apply.anchors import EditError, apply_edit
from samebits.errors import DoesNotApplyError
from samebits.render.patch_set import RenderedPatch


@dataclass(frozen=True)
class Commit:
    message: str
    files: Mapping[str, str]


def plan(patches: Sequence[RenderedPatch], stock: Callable[[str], str | None]) -> list[Commit]:
    """`stock` gives the text of an unpatched file, or None if there is no such file."""
    commits: list[Commit] = []
    written: dict[str, str] = {}

    def current(path: str) -> str | None:
        return written[path] if path in written else stock(path)

    for patch in patches:
        for path in patch.files:
            if current(path) is not None:
                raise _miss(patch, path, "the patch adds this file, but it already exists")
        written.update(patch.files)
        for edit in patch.edits:
            source = current(edit.file)
            if source is None:
                raise _miss(patch, edit.file, f"there is no such file for anchor {edit.anchor}")
            try:
                written[edit.file] = apply_edit(source, edit)
            except EditError as error:
                raise _miss(patch, edit.file, f"anchor {edit.anchor} {error}") from None
        touched = [*patch.files, *(edit.file for edit in patch.edits)]
        commits.append(Commit(patch.message, {path: written[path] for path in touched}))
    return commits


def _miss(patch: RenderedPatch, path: str, problem: str) -> DoesNotApplyError:
    return DoesNotApplyError(
        f"Patch {patch.name} does not apply to {path}: {problem}.",
        f"Nothing was changed. Mend patches/{patch.name}/patch.toml.",
    )
