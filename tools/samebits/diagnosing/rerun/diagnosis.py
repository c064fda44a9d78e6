"""Lightly watched runs give the verdict. Further runs then locate the cause, and measure it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samebits.base import progress
from samebits.diagnosing.rerun import events, sources
from samebits.diagnosing.rerun.events import Cause
from samebits.diagnosing.rerun.output import OutputDifference, first_difference
from samebits.diagnosing.rerun.runs import Program, ProgramError, Run, Watch
from samebits.diagnosing.rerun.sources import Source

_CLOSE_RUNS = 4  # At most, for each question.


@dataclass(frozen=True)
class TensorDifference:
    elements: int
    differing: int
    largest: float | None  # Of the differences, if they are finite.
    magnitude: float | None  # Of the largest element.


@dataclass(frozen=True)
class Diagnosis:
    runs: Sequence[Run]
    cause: Cause | None = None
    output: OutputDifference | None = None
    unseeded: Sequence[Source] = ()
    vanished: bool = False  # Under close watching.
    trouble: str | None = None  # Why a later run gave no answer.
    input_shapes: Sequence[tuple[int, ...]] = ()
    shape: tuple[int, ...] | None = None
    size: TensorDifference | None = None

    @property
    def repeats(self) -> bool:
        return self.cause is None and self.output is None


def diagnose(program: Program, count: int, steps: int | None) -> Diagnosis:
    runs = []
    for number in range(count):
        with progress.step(f"Run {number + 1} of {count}"):
            runs.append(program.run(Watch(steps=steps)))
    found = _compare(runs)
    if found.repeats:
        return found
    try:
        if found.cause:
            # A race need not show in the same step again.
            found = _locate(program, found, min(filter(None, [steps, 2 * found.cause.step + 3])))
        if found.cause is None or found.cause.kind in ("python", "data", "session"):
            found = _try_fixed_hashes(program, found, steps)
    except ProgramError as error:
        return replace(found, trouble=str(error))
    return found


def _compare(runs: Sequence[Run]) -> Diagnosis:
    first, *others = runs
    causes = filter(None, (events.first_cause(first, other) for other in others))
    differences = filter(None, (first_difference(first, other) for other in others))
    return Diagnosis(
        runs,
        min(causes, key=lambda cause: cause.step, default=None),
        min(differences, key=lambda one: (one.stream != "stdout", one.number), default=None),
        sources.unseeded(runs),
    )


def _locate(program: Program, found: Diagnosis, steps: int) -> Diagnosis:
    """Runs are added until two differ. Once that names an op, they are made again to measure it."""
    for _ in range(2):
        assert found.cause
        focus = found.cause.event.op, found.cause.event.line
        seen = _until_different(program, Watch(close=True, steps=steps, focus=focus))
        if seen is None:
            return replace(found, vanished=found.cause.kind == "function")
        cause, pair = seen
        if cause.kind == "data" and sources.callbacks_differ(*pair):
            cause = replace(cause, kind="python")
        if found.cause.kind != "function" and cause.step > found.cause.step:
            is_another = (cause.event.op, cause.event.line) != focus
            if is_another:  # An earlier cause that did not show this time is still the first.
                return found
            cause = replace(cause, step=found.cause.step)
        found = _measured(replace(found, cause=cause), pair)
        if (cause.event.op, cause.event.line) == focus:
            break
    return found


def _until_different(program: Program, watch: Watch) -> tuple[Cause, tuple[Run, Run]] | None:
    with progress.step(f"Watching every op in the first {watch.steps} steps"):
        first = program.run(watch)
        for _ in range(_CLOSE_RUNS - 1):
            other = program.run(watch)
            if cause := events.first_cause(first, other):
                return cause, (first, other)
    return None


def _measured(found: Diagnosis, runs: Sequence[Run]) -> Diagnosis:
    def load(digests: Sequence[str]) -> list[np.ndarray]:
        paths = ([run.folder / f"{digest}.npy" for run in runs] for digest in digests)
        kept = (next((path for path in own if path.exists()), None) for own in paths)
        return [np.load(path, mmap_mode="r") for path in kept if path]

    assert found.cause
    shapes = [array.shape for array in load(found.cause.event.inputs)]
    pair = load(found.cause.digests or ())
    found = replace(found, input_shapes=shapes, shape=pair[0].shape if pair else None, size=None)
    if len(pair) < 2 or pair[0].shape != pair[1].shape or pair[0].dtype.kind == "S":
        return found
    ours, theirs = (array.astype(np.result_type(array, "float64")) for array in pair)
    with np.errstate(all="ignore"):
        differs = (ours != theirs) & ((ours == ours) | (theirs == theirs))
        extremes = (abs(own).max(initial=0) for own in ((ours - theirs)[differs], ours))
        largest, magnitude = (float(own) if np.isfinite(own) else None for own in extremes)
    return replace(found, size=TensorDifference(ours.size, int(differs.sum()), largest, magnitude))


def _try_fixed_hashes(program: Program, found: Diagnosis, steps: int | None) -> Diagnosis:
    """Hashes are random in most programs, so they are blamed only if fixing them helps."""
    is_python = bool(found.runs[0].notes("started"))
    if not is_python or os.environ.get("PYTHONHASHSEED", "").isdigit():
        return found
    steps = found.cause.step if found.cause else steps
    watch = Watch(steps=steps, variables={"PYTHONHASHSEED": "0"})
    with progress.step("Trying again with PYTHONHASHSEED=0"):
        fixed = _compare([program.run(watch) for _ in found.runs])
    if found.cause:
        helps = fixed.cause is None
    else:
        assert found.output
        helps = fixed.output is None or fixed.output.number > found.output.number
    return replace(found, unseeded=[Source("hash"), *found.unseeded]) if helps else found
