"""Judges a cell by its runs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from samebits.model.cases.catalog import CallCase, Case, is_exempt
from samebits.running.runner.inside import wire
from samebits.running.runner.worker import Array, CrashedError, HungError, Reruns, WorkerError
from samebits.validating.matrix import compare
from samebits.validating.matrix.compare import Difference
from samebits.validating.matrix.execute import Job, Result, Side, device_name
from samebits.validating.matrix.plan import ORACLE, Cell
from samebits.validating.report.model import CellResult, Heat, Outcome, Status

# Along these, the same call is made again. Stock differing along another axis is no race.
_RERUN_AXES = ("rerun", "process", "seed", "load")
_MESSAGE_LENGTH = 500


def jobs_of(cell: Cell) -> Iterator[Job]:
    sides: list[Side] = ["patched", "stock"] if cell.has_control else ["patched"]
    for side in sides:
        for setting in filter(None, [cell.setting, cell.against]):
            yield Job(side, cell.case, setting)
    if cell.case.declared.oracle in ("stock", "near-stock"):
        yield Job("stock", cell.case, ORACLE)


@dataclass(frozen=True)
class Judge:
    results: Mapping[Job, Result]
    patched_ops: list[str]
    # Such a build counts no calls, and its other kernels may round unlike the official wheel's.
    is_from_source: bool = False

    def cell(self, cell: Cell) -> CellResult:
        stock = self._outcome(cell, "stock") if cell.has_control else None
        patched = self._outcome(cell, "patched")
        if cell.axis == "xla" and stock and _raise_alike(patched, stock):
            patched = Outcome(status="ok", message="not run: XLA refuses this op, on stock too")
        control_failed = False
        if stock and cell.case.is_portable:
            control_failed = stock.status == "differs"
        elif stock and cell.axis in _RERUN_AXES:
            control_failed = any(map(_is_refusal, self._runs(cell, "stock")))
            if stock.status == "differs":
                control_failed = cell.setting.device != "simulated-gpu" or self._is_credible(cell)
                if not control_failed:
                    note = ". This proves no race, since stock is also far from the reference"
                    stock = stock.model_copy(update={"message": stock.message + note})
        elif stock and cell.case.declared.oracle == "assertions":
            control_failed = stock.message.startswith("AssertionError")
        return CellResult(
            id=cell.id,
            case=cell.case.id,
            group=cell.case.group,
            axis=cell.axis,
            device=cell.setting.device,
            patched=patched,
            stock=stock,
            control_failed=control_failed,
        )

    def heat(self, cell: Cell) -> Heat:
        """For a cell in which stock differs."""
        own, *others = (run for run in self._runs(cell, "stock") if isinstance(run, Reruns))
        shown = [own] if len(own.results) > 1 else [own, *others]
        results = [result for run in shown for result in run.results]
        runs = sum(run.runs for run in shown)
        distinct = len(set(map(compare.digest, results)))
        return Heat(
            device=cell.setting.device, runs=runs, distinct=distinct, rows=compare.heat(results)
        )

    def _runs(self, cell: Cell, side: Side) -> list[Result]:
        settings = filter(None, [cell.setting, cell.against])
        return [self.results[Job(side, cell.case, setting)] for setting in settings]

    def _stock_results(self, cell: Cell) -> list[Array]:
        runs = self._runs(cell, "stock")
        return [result for run in runs if isinstance(run, Reruns) for result in run.results]

    def _outcome(self, cell: Cell, side: Side) -> Outcome:
        own, *others = self._runs(cell, side)
        if isinstance(own, WorkerError):
            return _failed(own)
        if others and isinstance(others[0], WorkerError):
            return _failed(others[0], "the other run of the comparison failed: ")

        status: Status = "ok"
        if others:
            assert isinstance(others[0], Reruns)
            differences = (compare.in_bits(result, others[0].results[0]) for result in own.results)
            if problem := next(filter(None, differences), None):
                status = "differs"
        elif problem := self._against_oracle(cell, own.results[0]):
            status = "wrong"
        if not problem and (problem := _misplaced(cell, own)):
            status = "misplaced"
        is_ours = side == "patched" and cell.axis != "xla"
        if not problem and is_ours and (problem := self._not_ours(cell, own)):
            status = "not-ours"
        if not problem and is_ours and (problem := _against_golden(cell, own.results[0])):
            status = "wrong"
        return Outcome(
            status=status,
            runs=own.runs,
            sha256=compare.digest(own.results[0]),
            **vars(problem) if problem else {},
        )

    def _oracle(self, case: Case) -> Array | Difference:
        if case.declared.oracle == "float64":
            oracle = wire.as_real(case.reference()).astype("float64")
        elif isinstance(run := self.results[Job("stock", case, ORACLE)], Reruns):
            oracle = run.results[0]
        else:
            return Difference(f"the reference run failed: {run}"[:_MESSAGE_LENGTH])
        wide = oracle.astype("float64")
        if not wide.any() or not np.isfinite(wide).all():
            return Difference("the reference is all zeros or not finite, so the case tests nothing")
        return oracle  # type: ignore[no-any-return]

    def _against_oracle(self, cell: Cell, result: Array) -> Difference | None:
        case, device = cell.case, cell.setting.device
        if case.declared.oracle == "assertions":
            return None if result.size else Difference("an empty result tests nothing")
        oracle = self._oracle(case)
        if isinstance(oracle, Difference):
            return oracle
        has_the_cpus_bits = device == "cpu" or not is_exempt(case, "device", device)
        has_stocks_bits = isinstance(case, CallCase) or not self.is_from_source
        if case.declared.oracle == "stock" and has_the_cpus_bits and has_stocks_bits:
            return compare.in_bits(result, oracle)
        return compare.beyond_rounding(result, oracle, case.declared.tolerance)

    def _is_credible(self, cell: Cell) -> bool:
        """A simulator that got stock's kernel wrong could differ for no fault of stock's."""
        if cell.case.declared.oracle == "assertions":
            return True  # They held.
        oracle = self._oracle(cell.case)
        return not isinstance(oracle, Difference) and not any(
            # Stock rounds to the result's type after every addition.
            compare.beyond_rounding(result, oracle, max(1e-3, 16 * compare.epsilon(result)))
            for result in self._stock_results(cell)
        )

    def _not_ours(self, cell: Cell, run: Reruns) -> Difference | None:
        here = device_name(cell.setting)[:3]
        for op in cell.case.ops:
            calls = run.our_calls.get((op, here), 0)
            enough = calls == run.runs if isinstance(cell.case, CallCase) else calls >= run.runs
            if op in self.patched_ops and not (enough or self.is_from_source):
                return Difference(f"the patched {op} ran {calls} times in {run.runs} runs")
        return None


def _against_golden(cell: Cell, result: Array) -> Difference | None:
    """On one device only. The other cells hold every other run to this one."""
    case = cell.case
    if not (cell.axis == "oracle" and case.golden):
        return None
    digest = compare.digest(result)[: len(case.golden)]
    if cell.setting.device != case.golden_device or digest == case.golden:
        return None
    return Difference(f"its bits have changed: golden.json has {case.golden}, and this is {digest}")


def _is_refusal(run: Result) -> bool:
    """Stock also says Unimplemented of a layout that it lacks, and that is no evidence."""
    text = str(run) if isinstance(run, WorkerError) else ""
    return text.startswith("UnimplementedError") and "determinis" in text.lower()


def _raise_alike(one: Outcome, other: Outcome) -> bool:
    """With one of the two errors that XLA refuses an op with."""
    kinds = {outcome.message.partition(":")[0] for outcome in (one, other)}
    return kinds in ({"InvalidArgumentError"}, {"UnimplementedError"})


def _misplaced(cell: Cell, run: Reruns) -> Difference | None:
    wanted = device_name(cell.setting)
    wrong = sorted(device for device in run.placed if not device.endswith(wanted))
    return Difference(f"the op ran on {wrong[0]} instead of {wanted}") if wrong else None


def _failed(error: WorkerError, preface: str = "") -> Outcome:
    status: Status = "raised"
    if isinstance(error, CrashedError):
        status = "hung" if isinstance(error, HungError) else "crashed"
    return Outcome(status=status, message=" ".join(f"{preface}{error}".split())[:_MESSAGE_LENGTH])
