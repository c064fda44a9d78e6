"""Once two runs differ, further runs locate the cause. None is named that they did not show."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from samebits.base import progress
from samebits.diagnosing.rerun import events, sizes, sources, verdict
from samebits.diagnosing.rerun.events import Cause
from samebits.diagnosing.rerun.program import Program, ProgramError, Watch
from samebits.diagnosing.rerun.runs import Run
from samebits.diagnosing.rerun.sizes import Sizes
from samebits.diagnosing.rerun.sources import Source
from samebits.diagnosing.rerun.verdict import Comparison

_CLOSE_RUNS = 4  # At most, for each question.
_MORE_STEPS = 16
_SERIAL_RUNS = 3
_HASH_SEEDS = 6


@dataclass(frozen=True)
class Diagnosis:
    cause: Cause | None = None
    unseeded: Sequence[Source] = ()
    vanished: bool = False  # Under close watching.
    trouble: str | None = None  # Why a later run gave no answer.
    sizes: Sizes | None = None


def diagnose(program: Program, seen: Comparison, steps: int | None) -> Diagnosis:
    found = Diagnosis(seen.cause, seen.unseeded)
    try:
        if seen.cause and seen.cause.step:
            # A race need not show in the same step again.
            watch = Watch(steps=min(filter(None, [steps, 2 * seen.cause.step + _MORE_STEPS])))
            found, close = locate(program, found, watch, watch)
            found = _try_serial_loops(program, found, close, watch)
            steps = seen.cause.step
        if found.cause is None or found.cause.is_from_outside:
            drawn = [*sources.shared_by_threads(*seen.pair), *found.unseeded]
            if not any(source.is_direct for source in drawn):  # A library's may be for no result.
                drawn = _tried_sources(program, seen, found, steps) or drawn
            found = replace(found, unseeded=drawn)
    except ProgramError as error:
        return replace(found, trouble=str(error))
    return found


def locate(program: Program, found: Diagnosis, *sides: Watch) -> tuple[Diagnosis, Run]:
    """Runs are added until two differ. Once that names an op, they are made again to measure it."""
    for _ in range(2):
        assert found.cause
        focus = found.cause.event.op, found.cause.event.line
        watches = (replace(side, close=True, focus=focus) for side in sides)
        cause, pair = _until_different(program, *watches)
        if cause is None:
            return replace(found, vanished=found.cause.kind in ("function", "session")), pair[0]
        if cause.kind == "data" and sources.callbacks_differ(*pair):
            cause = replace(cause, kind="python")
        is_another = (cause.event.op, cause.event.line) != focus
        if found.cause.kind not in ("function", "session") and cause.step > found.cause.step:
            if is_another:  # An earlier cause that did not show this time is still the first.
                break
            cause = replace(cause, step=found.cause.step)
        found = replace(found, cause=cause, sizes=sizes.measure(cause, pair))
        if not is_another:
            break
    return found, pair[0]


def _until_different(
    program: Program, ours: Watch, theirs: Watch
) -> tuple[Cause | None, tuple[Run, Run]]:
    with progress.step(f"Watching every op in the first {ours.steps} steps"):
        first = program.run(ours)
        for _ in range(_CLOSE_RUNS - 1):
            other = program.run(theirs)
            if cause := events.first_cause(first, other):
                break
    return cause, (first, other)


def _try_serial_loops(program: Program, found: Diagnosis, close: Run, watch: Watch) -> Diagnosis:
    """A loop's iterations take their draws in any order, so no one op is seen to differ."""
    assert found.cause
    loops = close.notes("loop")
    is_draw = "seed2=" in found.cause.event.settings
    if not loops or (found.cause.kind in ("race", "data") and not is_draw):
        return found
    with progress.step("Trying again with one iteration of a loop at a time"):
        first = program.run(serial := replace(watch, serial_loops=True))
        if any(events.first_cause(first, program.run(serial)) for _ in range(_SERIAL_RUNS - 1)):
            return found
    event = events.Event(loops[0]["op"], "", loops[0]["line"], "", "", (), ())
    return Diagnosis(Cause("loop", found.cause.step, event, None))


def _tried_sources(
    program: Program, seen: Comparison, found: Diagnosis, steps: int | None
) -> list[Source]:
    """Of a difference that began outside TensorFlow's ops, though every generator had its seed."""
    first = seen.pair[0]
    if not first.notes("started"):
        return []

    def differs(one: Run, another: Run) -> bool:
        if found.cause:
            return events.first_cause(one, another) is not None
        return verdict.compare(one, another).differs

    if seen.computed_differs and first.readings:
        with progress.step("Trying again with the same clocks"):
            replays = ((run, program.run(Watch(steps=steps, replays=run))) for run in seen.pair)
            if not any(differs(*pair) for pair in replays):
                return [sources.clock(first)]
    if not os.environ.get("PYTHONHASHSEED", "").isdigit():
        with progress.step("Trying again with PYTHONHASHSEED set"):
            if _follows_the_hash_seed(program, Watch(steps=steps, replays=first), differs):
                return [Source("hash")]
    return []


def _follows_the_hash_seed(
    program: Program, watch: Watch, differs: Callable[[Run, Run], bool]
) -> bool:
    """Two seeds give two results, and each gives its own again."""

    def run(seed: int) -> Run:
        return program.run(replace(watch, variables={"PYTHONHASHSEED": str(seed)}))

    if differs(first := run(0), run(0)):
        return False
    for seed in range(1, _HASH_SEEDS):
        if differs(first, other := run(seed)):
            return not differs(other, run(seed))
    return False
