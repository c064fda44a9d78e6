"""Finds a patch's mistakes without compiling it."""

from collections.abc import Sequence
from pathlib import Path

from samebits.base import documents
from samebits.base.cache import Cache
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.model.cases import catalog
from samebits.model.cases.raw_ops import RawOps
from samebits.model.patchset.series import patches_for, series
from samebits.model.release.stock import Stock
from samebits.model.release.table import Release, releases


def pinned_releases(project: Project, cache: Cache) -> list[Release]:
    """Those whose wheel needs no download come first, and then the newest."""

    def needs_download(release: Release) -> bool:
        return not (cache.root / "stock" / Stock.of_row(release.row).key).is_dir()

    return sorted((one for one in releases(project)[::-1] if one.row.wheel), key=needs_download)


def releases_to_check(project: Project, cache: Cache) -> Sequence[Release]:
    """Enough to try each op and each overlay anchor of the private patches once."""
    chosen: list[Release] = []
    for manifest in (patch.manifest for patch in series(project) if patch.is_private):
        edits = [edit for edit in manifest.edits if edit.serves("overlay")]
        for part in [*edits, *manifest.hooks, *[manifest] * bool(manifest.ops)]:
            candidates = chosen + pinned_releases(project, cache)
            fitting = [one for one in candidates if manifest.covers(one) and part.covers(one)]
            chosen += [one for one in fitting[:1] if one not in chosen]
    return chosen


def check_private_ops(project: Project, release: Release, wheel: Path) -> None:
    """The wheel must have each op that they name, and it must take their cases' arguments."""
    patches = [patch for patch in patches_for(project, release) if patch.is_private]
    if not any(patch.manifest.ops for patch in patches):
        return
    ops = RawOps(wheel)
    for patch in patches:
        for op in patch.manifest.ops:
            ops.parameters(op, patch.manifest_path)
    for case in catalog.of_patches(patches, release):
        if isinstance(case, catalog.CallCase):
            _check_arguments(case, ops)


def _check_arguments(case: catalog.CallCase, ops: RawOps) -> None:
    op, given = case.declared.op, case.arguments()
    parameters = ops.parameters(op, case.folder / "cases.toml")
    known = [one.name for one in parameters]
    for name in given.keys() - known:
        cause = f"{case.folder}: {case.id} passes '{name}', which {op} does not take."
        raise InputError(cause + documents.suggest(name, known))
    if missing := [one.name for one in parameters if one.is_required and one.name not in given]:
        raise InputError(
            f"{case.folder}: {case.id} does not pass {', '.join(missing)}, which {op} needs.",
            f"Add them to what {case.declared.inputs}() returns, in cases.py.",
        )
