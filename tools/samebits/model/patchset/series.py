"""The patches, in order."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from samebits.base import documents
from samebits.base.documents import Document
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.model.patchset.manifest import PATCH_NAME, Manifest, PatchName
from samebits.model.release.table import Release


@dataclass(frozen=True)
class Patch:
    name: str
    manifest: Manifest
    manifest_path: Path
    is_private: bool = False

    @property
    def cases_path(self) -> Path:
        return self.manifest_path.with_name("cases.toml")


class _Series(Document):
    patches: tuple[PatchName, ...]


def series(project: Project) -> tuple[Patch, ...]:
    """Ours, and then each folder of private ones."""
    patches: dict[str, Patch] = {}
    for number, folder in enumerate([project.patches, *project.private]):
        for path in _manifests_in(folder, project.libraries):
            name = path.parent.name
            if name in patches:
                raise InputError(f"{path}: {name} is taken, by {patches[name].manifest_path}.")
            patch = Patch(name, documents.load(path, Manifest), path, is_private=number > 0)
            _check_requirements(patch, list(patches), "an earlier patch of the series")
            if patch.manifest.ops and not patch.cases_path.is_file():
                raise InputError(f"{path}: a patch with 'ops' needs a cases.toml beside it.")
            patches[name] = patch
    return tuple(patches.values())


def patches_for(project: Project, release: Release) -> tuple[Patch, ...]:
    patches = tuple(
        replace(patch, manifest=patch.manifest.narrowed(release))
        for patch in series(project)
        if patch.manifest.covers(release)
    )
    for patch in patches:
        _check_requirements(patch, [p.name for p in patches], f"a patch for {release.version}")
    return patches


def find(project: Project, name: str) -> Patch:
    patches = {patch.name: patch for patch in series(project)}
    if name not in patches:
        raise InputError(
            f"Unknown patch {name[:80]!r}.{documents.suggest(name[:80], list(patches))}",
            f"Known patches: {', '.join(patches)}.",
        )
    return patches[name]


def _manifests_in(folder: Path, libraries: Path) -> list[Path]:
    """In the order of its series.toml, or else of their names. It may be one patch's folder."""
    found = sorted(folder.glob("patch.toml")) or sorted(folder.glob("*/patch.toml"))
    series_path = folder / "series.toml"
    if not series_path.exists():
        if not found:
            raise InputError(f"There is no patch.toml in {folder}, or in a folder of it.")
        for path in found:
            if not re.fullmatch(PATCH_NAME, path.parent.name):
                raise InputError(f"{path.parent}: name a patch's folder like my-patch-2.")
        return found
    names = documents.load(series_path, _Series).patches
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{series_path}: 'patches' lists {name} twice.")
    for path in found:
        if path.parent.name not in names:
            raise InputError(f"{series_path}: 'patches' does not list {path.parent.name}.")
    return [(libraries if (libraries / n).is_dir() else folder) / n / "patch.toml" for n in names]


def _check_requirements(patch: Patch, available: list[str], meaning: str) -> None:
    for name in patch.manifest.requires:
        if name not in available:
            raise InputError(
                f"{patch.manifest_path}: 'requires' names {name}, which is not {meaning}."
                + documents.suggest(name, available)
            )
