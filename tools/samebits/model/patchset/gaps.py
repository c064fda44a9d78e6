"""Where TensorFlow is known to differ or raise under determinism, and no patch helps."""

from samebits.base import documents
from samebits.base.documents import Document
from samebits.base.project import Project
from samebits.model.patchset.manifest import Fault
from samebits.model.patchset.parts import OneLine, OpName, Ranged
from samebits.model.release.table import Release


class Gap(Ranged, Fault):
    ops: tuple[OpName, ...]
    where: OneLine


class Harmless(Fault):
    """It cannot be reached with the switch on, or cannot change a result."""

    why: OneLine


class ByDesign(Harmless):
    what: OneLine
    ops: tuple[OpName, ...] = ()  # That show it in a graph.


class Unpatched(Document):
    gap: tuple[Gap, ...] = ()
    by_design: tuple[ByDesign, ...] = ()
    harmless: tuple[Harmless, ...] = ()


def unpatched(project: Project) -> Unpatched:
    return documents.load(project.build / "gaps.toml", Unpatched)


def gaps_of(project: Project, release: Release) -> list[Gap]:
    return [gap for gap in unpatched(project).gap if gap.covers(release)]
