"""Decides whether a program repeats, from what its runs computed, wrote and printed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from samebits.base import progress
from samebits.diagnosing.rerun import events, incidentals, output, sources
from samebits.diagnosing.rerun.events import Cause
from samebits.diagnosing.rerun.output import Excuse, OutputDifference
from samebits.diagnosing.rerun.program import Program, ProgramError, Watch
from samebits.diagnosing.rerun.runs import Run
from samebits.diagnosing.rerun.sources import Source


@dataclass(frozen=True)
class Comparison:
    pair: tuple[Run, Run]
    cause: Cause | None = None
    array: OutputDifference | None = None
    unseeded: Sequence[Source] = ()
    texts: Sequence[OutputDifference] = ()
    excused: Sequence[Excuse] = ()

    @property
    def computed_differs(self) -> bool:
        return bool(self.cause or self.array or any(one.is_direct for one in self.unseeded))

    @property
    def differs(self) -> bool:
        return self.computed_differs or bool(self.texts)


@dataclass(frozen=True)
class Verdict:
    runs: Sequence[Run]
    difference: Comparison | None = None
    excused: Sequence[Excuse] = ()
    replay: Run | None = None  # Of the first run.
    trouble: str | None = None  # Why a later run gave no answer.


def compare(one: Run, other: Run, skipped: str = "") -> Comparison:
    return Comparison(
        (one, other),
        events.first_cause(one, other),
        output.first_array(one, other),
        sources.differing(one, other),
        *output.compare(one, other, skipped),
    )


def decide(program: Program, count: int, steps: int | None) -> Verdict:
    """It stops at the first difference that is not excused. Replays count as runs."""
    with progress.step(f"Run 1 of {count}"):
        verdict = Verdict([program.run(Watch(steps=steps))])
    while len(verdict.runs) < count and not verdict.difference:
        with progress.step(f"Run {len(verdict.runs) + 1} of {count}"):
            run = program.run(Watch(steps=steps))
            found = compare(verdict.runs[0], run)
        verdict = _with(verdict, run, found.excused)
        if found.computed_differs or (found.texts and not run.readings):
            verdict = replace(verdict, difference=found)
        elif found.texts:
            verdict = _by_replay(program, steps, verdict, found)
    return verdict


def _by_replay(program: Program, steps: int | None, verdict: Verdict, found: Comparison) -> Verdict:
    """The clocks account for a difference if each run's readings bring back that run's output."""
    first, run = found.pair
    # With ops to compare, it is known that the runs did the same work.
    if not events.step_count(first) and (steering := sources.steering_clock(first, run)):
        return replace(verdict, difference=replace(found, unseeded=steering))
    for original in (run,) if verdict.replay else (first, run):
        try:
            with progress.step(f"Replaying the clocks of run {verdict.runs.index(original) + 1}"):
                replay = program.run(Watch(steps=steps, replays=original))
                again = compare(original, replay)
        except ProgramError as error:
            return replace(verdict, difference=found, trouble=str(error))
        verdict = replace(_with(verdict, replay, again.excused), replay=verdict.replay or replay)
        if again.differs:
            return replace(verdict, difference=again)
        # A library's draws that the clock brings back were seeded from it.
        if timed := [one for one in found.unseeded if one not in again.unseeded]:
            return replace(verdict, difference=replace(found, unseeded=timed))
    by_clock = [
        Excuse(one.stream, one.number or 1, incidentals.CLOCK, one.lines) for one in found.texts
    ]
    return _with(verdict, None, by_clock)


def _with(verdict: Verdict, run: Run | None, excused: Sequence[Excuse]) -> Verdict:
    firsts = {
        (one.stream, one.reason): one
        for one in sorted([*excused, *verdict.excused], key=lambda one: -one.number)
    }
    in_order = sorted(firsts.values(), key=lambda one: (one.stream, one.number))
    return replace(verdict, runs=[*verdict.runs, *filter(None, [run])], excused=in_order)
