"""The patches, in order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.version import Version

from samebits.base import documents
from samebits.base.documents import Document
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.model.patchset.manifest import Manifest, OwnProposal
from samebits.model.patchset.parts import PATCH_NAME, PatchName, Ranged, Route
from samebits.model.release.table import Release, rows

_MANIFEST_LIKE = re.compile(r"(patch(es)?|manifest)\.(toml.*|tml|ya?ml)|cases\.toml", re.IGNORECASE)
_PROPOSAL = "upstream/proposal.toml"
_CODE = {".h", ".cc", ".cu", ".hpp", ".cpp", ".cxx", ".py"}


@dataclass(frozen=True)
class Patch:
    name: str
    manifest: Manifest
    manifest_path: Path
    is_private: bool = False

    @property
    def cases_path(self) -> Path:
        return self.manifest_path.with_name("cases.toml")

    def by_route(self, route: Route) -> "Patch":
        """A pull request with code of its own is in effect another patch."""
        path = self.manifest_path.parent / _PROPOSAL
        if route != "upstream" or not path.is_file():
            return self
        own = documents.load(path, OwnProposal)
        parts = {"files": own.files, "edits": own.edits, "pull_request": own}
        unused = {"route": None, "ops": (), "overrides": (), "hooks": ()}
        requires = {"requires": tuple(filter(None, [own.stacks_on]))}
        manifest = self.manifest.model_copy(update=parts | unused | requires)
        return replace(self, manifest=manifest, manifest_path=path)


class _Series(Document):
    patches: tuple[PatchName, ...]


def series(project: Project) -> tuple[Patch, ...]:
    """Ours, and then each folder of private ones."""
    patches: dict[str, Patch] = {}
    for number, folder in enumerate([project.patches, *project.private]):
        if number:
            _refuse_stray_manifests(folder)
        for path in _manifests_in(folder, project.libraries):
            name = path.parent.name
            if name in patches:
                raise InputError(f"{path}: {name} is taken, by {patches[name].manifest_path}.")
            patch = Patch(name, documents.load(path, Manifest), path, is_private=number > 0)
            _check_requirements(patch, list(patches), "an earlier patch of the series")
            if patch.is_private:
                _check_ranges(project, patch)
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


def left_out(project: Project, release: Release, *routes: Route) -> Iterator[str]:
    """A sentence for each private patch, or source file of one, that this build will lack."""
    for patch in series(project):
        manifest = patch.manifest
        lacks = f"The private patch {patch.name} is left out of TensorFlow {release.version}"
        if not patch.is_private:
            continue
        if not manifest.covers(release):
            yield f'{lacks}: its patch.toml has tensorflow = "{manifest.tensorflow}".'
        elif not any(map(manifest.has_form, routes)):
            base = "a source checkout" if "source" in routes else "an official wheel"
            yield f"{lacks}: its patch.toml has nothing for a build from {base}."
        else:
            yield from _parts_left_out(patch, release)


def _parts_left_out(patch: Patch, release: Release) -> Iterator[str]:
    manifest, folder = patch.manifest, patch.manifest_path.parent
    lacks = f"On TensorFlow {release.version}, the private patch {patch.name} leaves out"
    for op in sorted({*manifest.ops} - {*manifest.narrowed(release).ops}):
        yield f'{lacks} {op}: its op_ranges has "{manifest.op_ranges[op]}".'
    used = [group for group in manifest.files if group.covers(release)]
    for group in manifest.files:
        for name in sorted({*group.templates} - {n for one in used for n in one.templates}):
            yield f'{lacks} {name}: its [[files]] has tensorflow = "{group.tensorflow}".'
    listed = {name for group in manifest.files for name in group.templates}
    listed |= {"cases.py", "programs.py", *(edit.template or "" for edit in manifest.edits)}
    for path in sorted(folder.rglob("[!.]*")):
        name = str(path.relative_to(folder))
        if (
            path.suffix != ".in"
            and _CODE & set(path.suffixes)
            and name not in listed
            and not name.startswith((".", "upstream/"))
        ):
            yield f"{path} is left out of the build: add it to 'templates' in patch.toml."


def find(project: Project, name: str) -> Patch:
    patches = {patch.name: patch for patch in series(project)}
    if name not in patches:
        raise InputError(
            f"Unknown patch {name[:80]!r}.{documents.suggest(name[:80], list(patches))}",
            f"Known patches: {', '.join(patches)}.",
        )
    return patches[name]


def _found_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("patch.toml")) or sorted(folder.glob("*/patch.toml"))


def _refuse_stray_manifests(folder: Path) -> None:
    read = {path.parent for path in _found_in(folder)}
    for path in sorted([*folder.rglob("*"), *folder.glob("*/*")]):  # The second follows links.
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if is_hidden or path.parent in read or not _MANIFEST_LIKE.fullmatch(path.name):
            continue
        if path.name == "cases.toml":
            if not any(path.parent.glob("[Pp]atch.*")):
                raise InputError(f"{path.parent} would be ignored.", "Give it a patch.toml.")
            continue
        if path.name != "patch.toml":
            raise InputError(f"{path} would be ignored.", "Rename it to patch.toml.")
        raise InputError(
            f"{path} would be ignored: it is too deep in {folder}.",
            f"Move its folder up beside the other patches, or add --patches {path.parent}.",
        )


def _check_ranges(project: Project, patch: Patch) -> None:
    """A range that nothing meets would leave the patch, or part of it, out of every wheel."""
    known = [row.version for row in rows(project)]
    upcoming = [Version(f"{known[-1].major}.{known[-1].minor + ahead}") for ahead in (1, 2)]
    versions = [Version(f"{v.major}.{v.minor}.{n}") for v in known + upcoming for n in range(10)]
    manifest = patch.manifest
    sites = [site for override in manifest.overrides for site in override.sites]
    narrower = [Ranged(tensorflow=text) for text in manifest.op_ranges.values()]
    for part in [manifest, *manifest.files, *manifest.edits, *manifest.hooks, *sites, *narrower]:
        if not any(manifest.holds(one) and part.holds(one) for one in versions):
            texts = dict.fromkeys(filter(None, [manifest.tensorflow, part.tensorflow]))
            raise InputError(
                f"{patch.manifest_path}: no TensorFlow release is {' and '.join(texts)}.",
                f"The releases run from {known[0]} to {known[-1]}. "
                'Write a range such as "==2.3" or ">=2.3,<2.8".',
            )


def _manifests_in(folder: Path, libraries: Path) -> list[Path]:
    """In the order of its series.toml, or else of their names. It may be one patch's folder."""
    found = _found_in(folder)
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
    for name in (*patch.manifest.requires, *patch.by_route("upstream").manifest.requires):
        if name not in available:
            raise InputError(
                f"{patch.manifest_path}: 'requires' names {name}, which is not {meaning}."
                + documents.suggest(name, available)
            )
