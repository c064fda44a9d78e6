"""Judges a takeover by its effect. That the swap ran proves nothing."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from samebits import process, progress
from samebits.documents import Model
from samebits.errors import VerdictError
from samebits.proof.environment import Environment
from samebits.render.patch_set import PatchSet

RERUNS = 20


class Observation(Model):
    """One case, rerun with the switch in one position."""

    op: str
    stock_races: bool
    distinct: int
    our_calls: int
    gpu_registrations: int


class Proof(Model):
    ops: Sequence[str]
    off: Sequence[Observation]
    on: Sequence[Observation]

    def failures(self) -> Iterator[str]:
        for op in self.ops:
            if not any(seen.op == op for seen in self.on):
                yield f"{op}: its patch has no case for it"
        for off, on in zip(self.off, self.on, strict=True):
            if off.our_calls:
                yield f"{on.op}: our kernel ran with the switch off"
            if on.our_calls != RERUNS:
                yield f"{on.op}: our kernel ran {on.our_calls} of {RERUNS} times with the switch on"
            if on.distinct != 1:
                yield f"{on.op}: {on.distinct} distinct results with the switch on"
            if not on.gpu_registrations:
                yield f"{on.op}: no GPU kernel was taken over"

    def summary(self) -> Iterator[str]:
        yield "Our CPU kernels ran with the switch on, and only then:"
        yield f"  {', '.join(self.ops)}"
        yield "Their GPU kernels are compiled, linted and registered. This check runs no GPU."
        for off, on in zip(self.off, self.on, strict=True):
            if on.stock_races:
                yield f"Distinct results of {on.op} in {RERUNS} reruns on the CPU:"
                yield f"  switch off: {off.distinct:2}"
                yield f"  switch on:  {on.distinct:2}"


def prove(patch_set: PatchSet, environment: Environment, log: Path) -> Proof:
    patches = [patch for patch in patch_set.patches if patch.ops]
    probe = Path(__file__).with_name("probe.py")
    with progress.step("Proving that our kernels run"):
        output = process.run(
            [environment.python, "-IB", probe, str(RERUNS), *(p.cases_path for p in patches)],
            env=environment.variables(TF_ENABLE_ONEDNN_OPTS="0", CUDA_VISIBLE_DEVICES="-1"),
            log=log,
            failure="The new wheel could not run its patches' cases, so it was not kept.",
        )
    ops = [op for patch in patches for op in patch.ops]
    proof = Proof(ops=ops, **json.loads(output.splitlines()[-1]))
    if failures := [f"  {failure}" for failure in proof.failures()]:
        raise VerdictError("\n".join(["The new wheel failed its proof:", *failures]), log=log)
    return proof
