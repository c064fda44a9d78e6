"""Writes a patch set out, for people to read."""

import json
from pathlib import Path

from samebits.base import files
from samebits.building.render.patch_set import PatchSet


def export(patch_set: PatchSet, folder: Path) -> None:
    for number, patch in enumerate(patch_set.patches, 1):
        texts = {**patch.files, "message.txt": patch.message}
        if patch.edits:
            edits = {"format": 1, "edits": patch.plain_edits}
            texts["edits.json"] = json.dumps(edits, indent=2) + "\n"
        if patch.hooks:
            texts["hooks.txt"] = "".join(f"{hook}\n" for hook in patch.hooks)
        files.write_all(folder / f"{number:02}-{patch.name}", texts)
    files.write_all(folder / "bazel", patch_set.workspace)
