"""The questions that `rerun` answers. Each gives its verdict first, and then seeks the cause."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from samebits.base.project import Project
from samebits.diagnosing.rerun import record, remedy, variations, verdict
from samebits.diagnosing.rerun.diagnosis import Diagnosis, diagnose
from samebits.diagnosing.rerun.program import Program
from samebits.diagnosing.rerun.variations import Varied
from samebits.diagnosing.rerun.verdict import Verdict


@dataclass(frozen=True)
class Answer:
    verdict: Verdict
    varied: Varied = field(default_factory=Varied)
    record: Path | None = None  # That it was compared with.
    settings: Mapping[str, tuple[str | None, str | None]] = field(default_factory=dict)
    diagnosis: Diagnosis = field(default_factory=Diagnosis)
    remedy: str | None = None

    @property
    def repeats(self) -> bool:
        return not (self.verdict.difference or self.varied.untried)


Announce = Callable[[Answer], None]


def here(
    project: Project,
    program: Program,
    announce: Announce,
    *,
    runs: int,
    steps: int | None,
    axes: Sequence[str] = (),
    record_in: Path | None = None,
) -> Answer:
    if record_in:
        record.require_replaceable(record_in)
    answer = Answer(verdict.decide(program, runs, steps))
    first, seen = answer.verdict.runs[0], answer.verdict.difference
    if not seen:
        varied = variations.vary(program, first, remedy.release_in(project, first), axes, steps)
        seen = varied.difference
        answer = Answer(replace(answer.verdict, difference=seen), varied)
    announce(answer)
    if record_in:
        record.write(record_in, program, answer.verdict, steps)
    if not seen:
        return answer
    if failed := answer.varied.failed:
        found = variations.first_op(program, failed, seen)
        advice: str | None = remedy.for_another_machine(project, failed.axis, found, first)
    else:
        found = diagnose(program, seen, steps)
        advice = remedy.remedy(project, found, first)
    return replace(answer, diagnosis=found, remedy=advice)


def against(project: Project, program: Program, announce: Announce, path: Path) -> Answer:
    recorded = record.read(path, program.scratch / "record")
    now = record.against(program, recorded)
    answer = Answer(Verdict([now.run], now.difference), record=path, settings=now.settings)
    announce(answer)
    if not now.difference:
        return answer
    found = record.first_op(program, recorded, now.difference)
    # Two machines' kernels may differ with no race.
    is_kernel = found.cause and found.cause.kind in ("race", "function", "session")
    advice = None if is_kernel else remedy.remedy(project, found, now.run)
    return replace(answer, diagnosis=found, remedy=advice)
