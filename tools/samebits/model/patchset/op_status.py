"""Whether one op is patched, fixed upstream or still open, on one release."""

from dataclasses import dataclass

from samebits.base.project import Project
from samebits.model.patchset.coverage import coverage
from samebits.model.patchset.gaps import Gap, gaps_of
from samebits.model.patchset.manifest import RandomPlace
from samebits.model.patchset.series import patches_for
from samebits.model.release.table import Release


@dataclass(frozen=True)
class OpStatus:
    patch: str | None
    gaps: tuple[Gap, ...]
    is_fixed_upstream: bool  # With the switch on.


def op_status(project: Project, release: Release, op: str) -> OpStatus:
    manifests = {patch.name: patch.manifest for patch in patches_for(project, release)}
    patches = (
        name for name, one in manifests.items() if op in (*one.ops, *one.stock.through_cudnn)
    )
    gaps = tuple(gap for gap in gaps_of(project, release) if op in gap.ops)
    states = [row.states[release.row.line] for row in coverage(project) if op in row.ops]
    return OpStatus(next(patches, None), gaps, "fixed upstream" in states)


def patch_for_random_ops(project: Project, release: Release, place: RandomPlace) -> str | None:
    patches = patches_for(project, release)
    return next((one.name for one in patches if place in one.manifest.stock.random_ops_in), None)
