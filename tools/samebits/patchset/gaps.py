"""Where stock TensorFlow is known not to be deterministic."""

from samebits import documents
from samebits.documents import Document
from samebits.patchset.manifest import OneLine, OpName, Ranged
from samebits.project import Project
from samebits.release.table import Release


class Gap(Ranged):
    ops: tuple[OpName, ...]
    where: OneLine
    under_xla: bool = False  # No kernel of ours is reached there, so no patch closes it.


class _Gaps(Document):
    gap: tuple[Gap, ...]


def gaps_of(project: Project, release: Release) -> list[Gap]:
    known = documents.load(project.patches / "gaps.toml", _Gaps).gap
    return [gap for gap in known if gap.covers(release)]
