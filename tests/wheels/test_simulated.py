"""The real TensorFlow, on the simulated GPU."""

import subprocess
import sys

import numpy as np
import pytest

from samebits.running.runner.worker import CrashedError, RaisedError
from samebits.running.simulator import trace
from tests.wheels import calls
from tests.wheels.calls import NEAREST, Call
from tests.wheels.harness import variables

RNG = np.random.RandomState(0)


def floats(*shape):
    return RNG.randn(*shape).astype("float32")


def ints(values):
    return np.array(values, "int32")


IDS = ints(RNG.randint(0, 9, 3000))
STOCK_CALLS = [
    Call("Fill", {"dims": ints([5, 7]), "value": floats(1).reshape(())}),
    Call("Cast", {"x": floats(99), "DstT": "float16"}),
    Call("Mul", {"x": floats(9, 11), "y": floats(11)}),
    Call("Sum", {"input": floats(9000), "axis": ints([0])}),
    Call("Sum", {"input": floats(70, 130), "axis": ints([0])}),
    Call("Transpose", {"x": floats(40, 50), "perm": ints([1, 0])}),
    Call("Softmax", {"logits": floats(9, 50)}),
    Call(
        "UnsortedSegmentSum", {"data": floats(3000, 4), "segment_ids": IDS, "num_segments": ints(9)}
    ),
    Call("ResizeBilinear", {"images": floats(1, 5, 5, 3), "size": ints([9, 9])}),
]


@pytest.mark.parametrize("call", STOCK_CALLS, ids=lambda call: call.op)
def test_stocks_own_kernels_agree_with_its_cpu(stock, simulated, call):
    wanted = stock.run(call)
    np.testing.assert_allclose(simulated.run(call), wanted, atol=1e-5 * abs(wanted).max())


def test_an_op_that_needs_cublas_says_so(install):
    with install("2.3").simulated() as gpu, pytest.raises(CrashedError, match="needs cuBLAS"):
        gpu.run(Call("MatMul", {"a": floats(9, 9), "b": floats(9, 9)}))


@pytest.mark.parametrize(
    ("machine", "message"),
    [
        ({"driver": 11040}, r"supports CUDA 11\.4, and the minimum is CUDA 12\.0 \(driver 525\)"),
        ({"capability": 37}, r"compute capability 3\.7, and the minimum is 5\.0"),
    ],
)
def test_a_machine_that_is_too_old_is_told_the_minimum(install, machine, message):
    with install("2.3").simulated(switch=0, **machine) as gpu:
        assert gpu.run(calls.make(NEAREST)).any()
        gpu.worker.ask("turn_switch_on")
        for op in (NEAREST, calls.BILINEAR, calls.CROP_IMAGE, calls.CROP_BOXES):
            with pytest.raises(RaisedError, match=f"^FailedPreconditionError.*{message}"):
                gpu.run(calls.make(op))


def test_our_gpu_code_runs_only_once_the_switch_is_on(installed, tmp_path):
    def ours_among_launches():
        events = trace.take(tmp_path / "trace")
        return {
            event.blobs[0].startswith(b"samebits_") for event in events if event.kind == "launch"
        }

    call = calls.make(NEAREST, samples=(30, 30))
    with installed.simulated(switch=0, trace=tmp_path / "trace") as gpu:
        assert len(gpu.reruns(call, count=3).results) == 3
        assert ours_among_launches() == {False}
        gpu.worker.ask("turn_switch_on")
        assert len(gpu.reruns(call, count=3).results) == 1
        assert ours_among_launches() == {True}


def test_simulate_runs_any_command_and_passes_on_its_input_and_status(install):
    script = (
        "import sys, tensorflow as tf\n"
        "with tf.device('/GPU:1'):\n"
        "    x = tf.fill([2], 3.0) * 2\n"
        "print(sys.argv[1], tf.__version__, x.device[-5:], x.numpy())\n"
        "sys.exit(7)"
    )
    command = [sys.executable, "-m", "samebits", "simulate", "--wheel", install("2.3").wheel, "--"]
    finished = subprocess.run(
        [*command, "sh", "-c", 'python - "$0"', "--seed $x"],
        input=script,
        env=variables(CUDA_VISIBLE_DEVICES=-1),
        capture_output=True,
        text=True,
    )
    assert (finished.returncode, finished.stdout) == (7, "--seed $x 2.3.4 GPU:1 [6. 6.]\n")
