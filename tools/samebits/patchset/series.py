"""The patches, in order."""

from dataclasses import dataclass
from pathlib import Path

from samebits import documents
from samebits.documents import Document
from samebits.errors import InputError
from samebits.patchset.manifest import Manifest, PatchName
from samebits.project import Project
from samebits.release.table import Release


@dataclass(frozen=True)
class Patch:
    name: str
    manifest: Manifest
    manifest_path: Path

    @property
    def cases_path(self) -> Path:
        return self.manifest_path.with_name("cases.toml")


class _Series(Document):
    patches: tuple[PatchName, ...]


def series(project: Project) -> tuple[Patch, ...]:
    series_path = project.patches / "series.toml"
    patches: dict[str, Patch] = {}
    for name in documents.load(series_path, _Series).patches:
        if name in patches:
            raise InputError(f"{series_path}: 'patches' lists {name} twice.")
        path = project.patches / name / "patch.toml"
        patch = Patch(name, documents.load(path, Manifest), path)
        _check_requirements(patch, list(patches), "an earlier patch of the series")
        if patch.manifest.ops and not patch.cases_path.is_file():
            raise InputError(f"{path}: a patch with 'ops' needs a cases.toml beside it.")
        patches[name] = patch
    for path in sorted(project.patches.glob("*/patch.toml")):
        if path.parent.name not in patches:
            raise InputError(f"{series_path}: 'patches' does not list {path.parent.name}.")
    return tuple(patches.values())


def patches_for(project: Project, release: Release) -> tuple[Patch, ...]:
    patches = tuple(patch for patch in series(project) if patch.manifest.covers(release))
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


def _check_requirements(patch: Patch, available: list[str], meaning: str) -> None:
    for name in patch.manifest.requires:
        if name not in available:
            raise InputError(
                f"{patch.manifest_path}: 'requires' names {name}, which is not {meaning}."
                + documents.suggest(name, available)
            )
