from dataclasses import replace

import numpy as np
import pytest

from samebits.running.runner.worker import CrashedError, HungError, RaisedError, Reruns
from samebits.validating.matrix import compare
from samebits.validating.matrix.execute import Job
from samebits.validating.matrix.judge import Judge, jobs_of
from samebits.validating.matrix.plan import ORACLE, Selection, plan
from tests.unit.matrix.test_plan import CASES, COUNTS

RIGHT = np.array([1, 2, 3], "float32")
CASE = replace(CASES[0], golden=compare.digest(RIGHT)[:16])
NEAR = np.nextafter(RIGHT, np.float32(9))


def ran(*results, on="GPU:0", calls=None):
    counted = {(CASE.ops[0], on[:3]): len(results) if calls is None else calls}
    return Reruns(list(results), len(results), {f"/device:{on}"}, counted)


def judge(name, side, result, oracle=RIGHT):
    """All other runs of the cell are right."""
    (cell,) = plan([CASE], COUNTS, Selection(cells=[f"*/{name}"]))
    results = {
        job: ran(RIGHT, on="CPU:0" if job.setting.device == "cpu" else "GPU:0")
        for job in jobs_of(cell)
    }
    results[Job("stock", CASE, ORACLE)] = ran(oracle, on="CPU:0")
    results[Job(side, CASE, cell.setting)] = result
    return Judge(results, list(CASE.ops)).cell(cell)


@pytest.mark.parametrize(
    ("cell", "result", "status"),
    [
        ("gpu/rerun", ran(RIGHT, RIGHT), "ok"),
        ("gpu/rerun", ran(RIGHT, NEAR), "differs"),
        ("gpu/device", ran(NEAR), "differs"),
        ("gpu/oracle", ran(NEAR), "wrong"),
        ("gpu/oracle", ran(0 * RIGHT), "wrong"),
        ("gpu/oracle", ran(RIGHT, on="CPU:0"), "misplaced"),
        ("simulated-gpu,ordinal=1/device", ran(RIGHT), "misplaced"),
        ("gpu/rerun", ran(RIGHT, RIGHT, calls=1), "not-ours"),
        ("gpu/oracle", RaisedError("Error: no"), "raised"),
        ("gpu/oracle", CrashedError("gone"), "crashed"),
        ("gpu/oracle", HungError("late"), "hung"),
    ],
)
def test_each_status(cell, result, status):
    assert judge(cell, "patched", result).patched.status == status


@pytest.mark.parametrize(("result", "status"), [(RIGHT, "ok"), (NEAR, "wrong")])
def test_a_result_that_suits_its_oracle_must_also_keep_its_golden_digest(result, status):
    judged = judge("cpu/oracle", "patched", ran(result, on="CPU:0"), oracle=result).patched
    assert (judged.status, "golden.json" in judged.message) == (status, status == "wrong")


@pytest.mark.parametrize("value", [0, np.inf])
def test_agreeing_with_an_empty_oracle_is_no_pass(value):
    same = np.full(3, value, "float32")
    assert "tests nothing" in judge("gpu/oracle", "patched", ran(same), same).patched.message


@pytest.mark.parametrize(
    ("cell", "result", "counts"),
    [
        ("simulated-gpu/rerun", ran(RIGHT, NEAR), True),
        ("simulated-gpu/rerun", RaisedError("UnimplementedError: no Deterministic kernel"), True),
        ("simulated-gpu/rerun", RaisedError("UnimplementedError: only NHWC"), False),
        ("cpu,threads=8/rerun", ran(RIGHT, 2 * RIGHT, on="CPU:0"), True),  # A lost update.
        ("simulated-gpu/rerun", ran(RIGHT, 2 * RIGHT), False),  # The simulator may be at fault.
        ("simulated-gpu/rerun", ran(RIGHT), False),
        ("simulated-gpu/rerun", RaisedError("InvalidArgumentError: no"), False),
        ("simulated-gpu/rerun", CrashedError("gone"), False),
        ("simulated-gpu/device", ran(NEAR), False),  # Stock may repeat and yet not match the CPU.
    ],
)
def test_what_counts_as_a_failed_control(cell, result, counts):
    judged = judge(cell, "stock", result)
    assert (judged.control_failed, judged.patched.status) == (counts, "ok")


@pytest.mark.parametrize(("result", "status"), [(NEAR, "ok"), (RIGHT * 1.01, "wrong")])
def test_a_model_under_cudnn_must_still_be_close(result, status):
    (cell,) = plan(CASES, COUNTS, Selection(cells=["u-net/gpu/oracle"]))
    results = {job: ran(RIGHT if job.setting == ORACLE else result) for job in jobs_of(cell)}
    assert Judge(results, []).cell(cell).patched.status == status


@pytest.mark.parametrize(
    ("side", "result", "status", "control_failed"),
    [
        ("stock", RaisedError("AssertionError: no"), "ok", True),
        ("stock", RaisedError("AttributeError: no"), "ok", False),
        ("patched", RaisedError("AssertionError: no"), "raised", False),
        ("patched", ran(RIGHT[:0], on="CPU:0"), "wrong", False),
    ],
)
def test_a_program_may_be_its_own_oracle(side, result, status, control_failed):
    (cell,) = plan(CASES, COUNTS, Selection(cells=["random-map/cpu/oracle"]))
    results = dict.fromkeys(jobs_of(cell), ran(RIGHT, on="CPU:0"))
    judged = Judge(results | {Job(side, cell.case, cell.setting): result}, []).cell(cell)
    assert (judged.patched.status, judged.control_failed) == (status, control_failed)
