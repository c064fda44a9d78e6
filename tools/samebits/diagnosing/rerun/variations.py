"""Runs a program as another machine would: with other threads, or narrower vectors."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from samebits.base import processor, progress
from samebits.diagnosing.rerun import verdict
from samebits.diagnosing.rerun.diagnosis import Diagnosis, locate
from samebits.diagnosing.rerun.program import Program, ProgramError, Watch
from samebits.diagnosing.rerun.runs import Run
from samebits.diagnosing.rerun.verdict import Comparison
from samebits.model.release.table import Release

AXES = ("threads", "isa", "onednn")
_THREADS = ("TF_NUM_INTRAOP_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_ONEDNN = "TF_ENABLE_ONEDNN_OPTS"
# One step down from each: for our kernels, oneDNN, OpenBLAS and NumPy.
_NARROWER = {
    "avx512": ("avx2", "AVX2", "Haswell", "AVX512F AVX512_SKX X86_V4"),
    "avx2": (None, "AVX", "Sandybridge", "AVX2 FMA3 X86_V3"),
}


@dataclass(frozen=True)
class Variation:
    axis: str
    title: str
    watch: Watch


@dataclass(frozen=True)
class Varied:
    passed: Sequence[Variation] = ()
    failed: Variation | None = None
    difference: Comparison | None = None
    untried: Sequence[str] = ()  # Why an axis could not be varied.
    held: Sequence[str] = ()  # The variables that the user has set, as the other machine would.


def vary(
    program: Program, first: Run, release: Release | None, axes: Sequence[str], steps: int | None
) -> Varied:
    """It stops at the first variation that changes a result."""
    every = list(_variations(axes))
    held = sorted({name for one in every for name in one.watch.variables} & os.environ.keys())
    found = Varied(untried=list(_untried(first, release, axes)), held=held)
    for asked in every:
        free = {name: value for name, value in asked.watch.variables.items() if name not in held}
        if next(iter(asked.watch.variables)) in held:  # TensorFlow's own.
            continue
        one = replace(asked, watch=replace(asked.watch, variables=free))
        with progress.step(f"Running with {one.title}"):
            run = program.run(replace(one.watch, steps=steps, replays=first))
            # Libraries say there what they make of the settings.
            seen = verdict.compare(first, run, skipped="stderr")
        if seen.differs:
            return replace(found, failed=one, difference=seen)
        found = replace(found, passed=[*found.passed, one])
    return found


def first_op(program: Program, variation: Variation, seen: Comparison) -> Diagnosis:
    found = Diagnosis(seen.cause, seen.unseeded)
    if not (seen.cause and seen.cause.step):
        return found
    sides = (replace(side, steps=seen.cause.step) for side in (Watch(), variation.watch))
    try:
        return locate(program, found, *sides)[0]
    except ProgramError as error:
        return replace(found, trouble=str(error))


def _variations(axes: Sequence[str]) -> Iterator[Variation]:
    if "threads" in axes:
        for count in (1, 2 * len(os.sched_getaffinity(0)) + 1):
            variables = dict.fromkeys(_THREADS, str(count))
            title = f"{count} thread{'s' * (count > 1)}"
            yield Variation("threads", title, Watch(variables=variables))
    if "isa" in axes and (narrower := _NARROWER.get(processor.instruction_sets()[-1])):
        ours, name, blas, numpy = narrower
        variables = {
            "ONEDNN_MAX_CPU_ISA": name,
            "DNNL_MAX_CPU_ISA": name,
            "OPENBLAS_CORETYPE": blas,
            "NPY_DISABLE_CPU_FEATURES": numpy,
        }
        yield Variation("isa", f"{name} at most", Watch(isa=ours, variables=variables))
    for value, state in [("0", "off"), ("1", "on")] if "onednn" in axes else ():
        yield Variation("onednn", f"oneDNN {state}", Watch(variables={_ONEDNN: value}))


def _untried(first: Run, release: Release | None, axes: Sequence[str]) -> Iterator[str]:
    if "isa" in axes and processor.instruction_sets()[-1] not in _NARROWER:
        yield "This processor has no wider instructions to turn off"
    elif "isa" in axes and release and not (release.onednn or first.tensorflow["is_portable"]):
        yield f"TensorFlow {release.line} has no setting for its products' instruction set"
