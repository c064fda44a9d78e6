"""Tries a whole series in memory, so that every miss is found before a file is touched."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from samebits.base.errors import DoesNotApplyError
from samebits.building.apply.anchors import EditError, apply_edit
from samebits.building.apply.anchors.python import check_callee, check_hook
from samebits.building.render.patch import RenderedPatch
from samebits.model.patchset.hooks import Hook
from samebits.model.patchset.parts import RUNTIME, Edit

# Gives the text of a file, or None if there is no such file.
Reader = Callable[[str], str | None]

_SHOWN_MISSES = 20


@dataclass(frozen=True)
class Commit:
    message: str
    files: Mapping[str, str]


def plan(patches: Sequence[RenderedPatch], stock: Reader) -> list[Commit]:
    commits: list[Commit] = []
    written: dict[str, str] = {}
    misses: list[str] = []

    def current(path: str) -> str | None:
        return written[path] if path in written else stock(path)

    for patch in patches:
        before = dict(written)
        taken = [path for path in patch.files if current(path) is not None]
        own = [(path, "the patch adds this file, but it already exists.") for path in taken[:1]]
        written.update(patch.files)
        for path, text in patch.appended.items():
            written[path] = (current(path) or "") + text
        for edit in patch.edits:
            path = file_of(edit, current)
            if (source := current(path)) is None:
                own.append((path, f"there is no such file for anchor {edit.anchor}."))
                continue
            try:
                written[path] = apply_edit(source, edit)
            except EditError as error:
                own.append((path, f"anchor {edit.anchor} {error}"))
        own += _hook_misses(patch.hooks, current)
        misses += [f"Patch {patch.name} does not apply to {path}: {why}" for path, why in own]
        changed = {path: text for path, text in written.items() if text != before.get(path)}
        commits.append(Commit(patch.message, changed))
    if misses:
        remedy = "Nothing was changed. Fix the anchors in each patch's patch.toml."
        raise DoesNotApplyError("\n".join(misses[:_SHOWN_MISSES]), remedy)
    return commits


def _hook_misses(hooks: Iterable[Hook], read: Reader) -> Iterator[tuple[str, str]]:
    for hook in hooks:
        module, _, callee = hook.callee.rpartition(".")
        stem = f"{RUNTIME}/{module.replace('.', '/')}"
        ours = read(f"{stem}.py") or read(f"{stem}/__init__.py")
        if (theirs := read(hook.file)) is None:
            yield hook.file, f"there is no such file for the hook on {hook.function}."
        elif ours is None:
            yield hook.file, f"the runtime has no module {module}. Add it into {RUNTIME}."
        else:
            what = hook.function
            try:
                check_hook(theirs, hook)
                what = hook.callee
                check_callee(ours, callee)
            except EditError as error:
                yield hook.file, f"the hook's function {what} {error}"


def file_of(edit: Edit, read: Reader) -> str:
    """Where upstream has the file in this tree."""

    def fits(path: str | None) -> bool:
        text = read(path) if path else None
        return text is not None and (edit.holding or "") in text

    return (
        edit.formerly
        if edit.formerly and not fits(edit.file) and fits(edit.formerly)
        else edit.file
    )


def edited_rules(patches: Sequence[RenderedPatch], read: Reader) -> list[str]:
    """Bazel's labels for the libraries of the patched ops."""
    edits = [edit for patch in patches for edit in patch.edits if edit.rule and not edit.insert]
    edits = [edit for edit in edits if edit.rule and not edit.rule.endswith("_test")]
    return [f"//{posixpath.dirname(file_of(edit, read))}:{edit.rule}" for edit in edits]
