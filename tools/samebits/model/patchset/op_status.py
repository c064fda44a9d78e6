"""Whether one op is patched, fixed upstream or still open, on one release."""

from dataclasses import dataclass

from samebits.base.project import Project
from samebits.model.patchset.coverage import coverage
from samebits.model.patchset.gaps import Gap, gaps_of
from samebits.model.patchset.series import patches_for
from samebits.model.release.table import Release


@dataclass(frozen=True)
class OpStatus:
    patch: str | None
    gaps: tuple[Gap, ...]
    is_fixed_upstream: bool  # With the switch on.


def op_status(project: Project, release: Release, op: str) -> OpStatus:
    patches = (patch.name for patch in patches_for(project, release) if op in patch.manifest.ops)
    gaps = tuple(gap for gap in gaps_of(project, release) if op in gap.ops)
    states = [row.states[release.row.line] for row in coverage(project) if op in row.ops]
    return OpStatus(next(patches, None), gaps, "fixed upstream" in states)
