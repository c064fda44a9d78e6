"""Where TensorFlow is known not to be deterministic, and no patch helps."""

from samebits.base import documents
from samebits.base.documents import Document
from samebits.base.project import Project
from samebits.model.patchset.manifest import Fault
from samebits.model.patchset.parts import OneLine, OpName, Ranged
from samebits.model.release.table import Release


class Gap(Ranged, Fault):
    ops: tuple[OpName, ...]
    where: OneLine
    under_xla: bool = False  # No kernel of ours is reached there, so no patch closes it.


class _Gaps(Document):
    gap: tuple[Gap, ...]


def all_gaps(project: Project) -> tuple[Gap, ...]:
    return documents.load(project.build / "gaps.toml", _Gaps).gap


def gaps_of(project: Project, release: Release) -> list[Gap]:
    return [gap for gap in all_gaps(project) if gap.covers(release)]
