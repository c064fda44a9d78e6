"""Checks that a new wheel really runs our kernels, by running each patched op."""

import functools
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from samebits.base import progress
from samebits.base.errors import ToolError, VerdictError
from samebits.model.cases.catalog import CallCase, Case, is_exempt
from samebits.running.runner.environment import Environment
from samebits.running.runner.worker import NO_GPU, SWITCH_ON, Worker, WorkerError

RERUNS = 20
# Stock's races show reliably at eight threads, even on two cores.
_THREADS = 8


@dataclass(frozen=True)
class Observation:
    """One case, rerun with the switch in one position."""

    op: str
    stock_races: bool
    distinct: int
    our_calls: int
    lacks_gpu_kernel: bool


@dataclass(frozen=True)
class Proof:
    off: Sequence[Observation]
    on: Sequence[Observation]
    counts_calls: bool = True

    def failures(self) -> Iterator[str]:
        for off, on in zip(self.off, self.on, strict=True):
            if on.distinct != 1:
                yield f"{on.op}: {on.distinct} distinct results with determinism on"
            if not self.counts_calls:
                continue
            if off.our_calls:
                yield f"{on.op}: our kernel ran with determinism off"
            if on.our_calls != RERUNS:
                yield f"{on.op}: our kernel ran {on.our_calls} of {RERUNS} times, not every time"
            if on.lacks_gpu_kernel:
                yield f"{on.op}: no GPU kernel was replaced by ours"

    def summary(self) -> Iterator[str]:
        ours = "Our CPU kernels ran with determinism on, and not with it off:"
        yield ours if self.counts_calls else "These ops repeat on the CPU with determinism on:"
        ops = ", ".join(seen.op for seen in self.on)
        yield from textwrap.wrap(ops, 100, initial_indent="  ", subsequent_indent="  ")
        yield "Their GPU kernels are compiled and linted, but not run. `samebits matrix` runs them."
        for off, on in zip(self.off, self.on, strict=True):
            if on.stock_races and self.counts_calls:
                yield f"Distinct results of {on.op} in {RERUNS} reruns on the CPU:"
                yield f"  determinism off: {off.distinct:2}"
                yield f"  determinism on:  {on.distinct:2}"


def prove(cases: Sequence[Case], environment: Environment, log: Path, counts_calls: bool) -> Proof:
    """Runs each op's first case."""
    first: dict[str, CallCase] = {}
    for case in cases:
        if isinstance(case, CallCase):
            first.setdefault(case.declared.op, case)
    # Two processes, because some releases read the switch only once.
    start = functools.partial(Worker.start, environment, threads=_THREADS)
    with (
        progress.step("Checking that the patched kernels run"),
        start(NO_GPU, log.with_suffix(".off.log")) as switched_off,
        start(NO_GPU | SWITCH_ON, log) as switched_on,
    ):
        try:
            on = [_observe(switched_on, case) for case in first.values()]
            # A checkout's own kernels are not ours to judge.
            off = [_observe(switched_off, case) for case in first.values()] if counts_calls else on
            proof = Proof(off, on, counts_calls)
        except WorkerError as error:
            cause = f"The new wheel could not run the patched ops, so it was not kept.\n  {error}"
            raise ToolError(cause, log=log) from None
    if failures := [f"  {failure}" for failure in proof.failures()]:
        raise VerdictError(
            "\n".join(["The new wheel failed its check, and was not kept:", *failures]), log=log
        )
    return proof


def _observe(worker: Worker, case: CallCase) -> Observation:
    op = case.declared.op
    reruns = worker.run(("eager", op, case.arguments(), "/CPU:0", case.output), least=RERUNS)
    has_gpu = not is_exempt(case, "oracle", "gpu")
    return Observation(
        op=op,
        stock_races=case.declared.stock_races_on_cpu,
        distinct=len(reruns.results),
        our_calls=reruns.our_calls.get((op, "CPU"), 0),
        lacks_gpu_kernel=has_gpu and not worker.ask("tallies").get((op, "GPU"), (0, 0))[0],
    )
