"""Writes the first version of a patch, from templates/new-patch."""

import re
from collections.abc import Sequence
from pathlib import Path

from samebits.base import files
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.building.render import templates
from samebits.model.cases.raw_ops import Parameter
from samebits.model.patchset.parts import PATCH_NAME
from samebits.model.patchset.series import series


def require_free(project: Project, folder: Path, name: str, op: str) -> None:
    if not re.fullmatch(PATCH_NAME, name):
        raise InputError(f"{name[:80]!r} is not a patch name.", "Write one such as my-patch-2.")
    if (folder / name).exists():
        raise InputError(f"{folder / name} exists already.", "Choose another name, or --out.")
    for patch in series(project):
        if name == patch.name or op in patch.manifest.ops:
            taken = f"is named {name}" if name == patch.name else f"overrides {op}"
            raise InputError(f"The patch in {patch.manifest_path.parent} already {taken}.")


def write(project: Project, folder: Path, op: str, parameters: Sequence[Parameter]) -> list[str]:
    """Returns the op's arguments for which it could not make up a value."""
    stem = folder.name.replace("-", "_")
    tensors = [one.name for one in parameters if one.is_required and one.takes_float32]
    unknown = [one.name for one in parameters if one.is_required and not one.takes_float32]
    texts = {
        path.stem.replace("NAME", stem): templates.render(
            path, op=op, stem=stem, tensors=tensors, unknown=unknown
        )
        for path in (project.templates / "new-patch").glob("*.j2")
    }
    with files.staged(folder) as staging:
        files.write_all(staging, texts)
    if (path := folder.parent / "series.toml").is_file():
        before, bracket, after = path.read_text().rpartition("]")
        before = re.sub(r'"\s*\Z', '",', before).rstrip()
        path.write_text(f'{before}\n  "{folder.name}",\n{bracket}{after}')
    return unknown
