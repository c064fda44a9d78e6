"""Makes one anchored edit. An anchor matches exactly once, with no fuzz."""

from samebits.building.apply.anchors import bazel, cpp, python
from samebits.building.apply.anchors.matching import EditError
from samebits.model.patchset.parts import Edit

__all__ = ["EditError", "apply_edit"]

_EDITORS = {"python": python.apply_edit, "c++": cpp.apply_edit, "bazel": bazel.apply_edit}


def apply_edit(source: str, edit: Edit) -> str:
    """A file whose lines all end in CRLF stays so."""
    editor = _EDITORS[edit.language]
    if 0 < source.count("\n") == source.count("\r\n"):
        return editor(source.replace("\r\n", "\n"), edit).replace("\n", "\r\n")
    return editor(source, edit)
