"""`samebits rerun` names each fault that is planted in a training script."""

import json
import subprocess
import sys

import pytest

from tests.support import NEWEST
from tests.wheels.harness import INSIDE, simulation, variables

SCRIPT = INSIDE / "planted.py"


def line_of(comment):
    (number,) = (n for n, text in enumerate(SCRIPT.read_text().splitlines(), 1) if comment in text)
    return f"{SCRIPT}:{number}"


@pytest.fixture
def rerun(install):
    def run(line, fault, style, *options, mended=False, **settings):
        """With the stock wheel, unless the mending is to use ours."""
        installed = install(line)
        is_ours = mended and fault in ("crop", "nearest", "map")
        settings |= {"TF_DETERMINISTIC_OPS": 1} if is_ours else {"PYTHONPATH": installed.stock}
        if fault == "nearest":
            settings |= simulation(tensorflow=installed.release.version)
        command = [sys.executable, "-Im", "samebits", "rerun", "--json", "-n", "2", *options, "--"]
        command += [installed.python, SCRIPT, fault, style, *["mended"] * mended]
        finished = subprocess.run(
            command, env=variables(**settings), capture_output=True, text=True
        )
        assert finished.stdout, finished.stderr
        found = json.loads(finished.stdout)
        assert (finished.returncode, found["trouble"]) == (0 if found["repeats"] else 1, None)
        return found

    return run


@pytest.mark.parametrize(
    ("line", "fault", "style"),
    [
        ("2.3", "crop", "eager"),
        ("2.3", "crop", "fit"),
        ("2.3", "nearest", "function"),
        (NEWEST, "crop", "eager"),
        (NEWEST, "crop", "fit"),
    ],
)
def test_a_racy_gradient_is_named_by_its_forward_line(rerun, line, fault, style):
    found = rerun(line, fault, style)
    op, device, comment, patch = {
        "crop": ("CropAndResizeGradImage", "CPU:0", "# crops", "crop-and-resize-grad"),
        "nearest": ("ResizeNearestNeighborGrad", "GPU:0", "# resizes", "resize-nearest-grad"),
    }[fault]
    cause = found["cause"]
    assert (cause["kind"], cause["op"], cause["device"]) == ("race", op, device)
    assert (cause["line"], cause["is_gradient"]) == (line_of(comment), True)
    assert (cause["shape"], cause["input_shapes"][0][-1]) == ([2, 16, 16, 64], 64)
    assert 0 < cause["difference"]["largest"] < cause["difference"]["magnitude"]
    # The simulator always reorders. Real threads may happen to agree in any of the three steps.
    assert cause["step"] in {"CPU:0": (1, 2, 3), "GPU:0": (1,)}[device]
    assert found["remedy"].startswith(f"The {patch} patch fixes this: install the add-on that")
    assert f"`make addon TF={line}." in found["remedy"]


def test_an_unseeded_op_is_not_called_a_race(rerun):
    found = rerun(NEWEST, "op", "function", "--steps", "1", STEPS=10**6)
    cause = found["cause"]
    assert (cause["kind"], cause["op"]) == ("unseeded-op", "RandomStandardNormal")
    assert (cause["line"], cause["is_gradient"]) == (line_of("# draws from tensorflow"), False)


def test_a_parallel_random_map_is_data(rerun):
    found = rerun("2.3", "map", "eager")
    assert (found["cause"]["kind"], found["unseeded"]) == ("data", [])
    assert found["remedy"].startswith("The parallel-map-random patch fixes this")


@pytest.mark.parametrize(
    ("line", "fault", "style", "source"),
    [
        (NEWEST, "generator", "fit", ("random", line_of("# draws from random"), False)),
        ("2.3", "worker", "function", ("numpy", line_of("# draws from numpy"), True)),
        ("2.3", "set", "eager", ("hash", "", False)),
    ],
)
def test_input_from_python_is_traced_to_its_source(rerun, line, fault, style, source):
    found = rerun(line, fault, style)
    assert (found["cause"]["kind"], found["cause"]["step"]) == ("python", 1)
    assert [(one["name"], one["line"], one["in_worker"]) for one in found["unseeded"]] == [source]


def test_a_session_is_told_by_step_and_fetch(rerun):
    cause = rerun("2.3", "crop", "session")["cause"]
    assert (cause["kind"], cause["name"]) == ("session", "gradient:0")
    assert cause["step"] in (2, 3, 4)


@pytest.mark.parametrize(
    ("line", "fault", "style"),
    [
        ("2.3", "crop", "fit"),
        ("2.3", "nearest", "function"),
        ("2.3", "map", "eager"),
        (NEWEST, "generator", "fit"),
        ("2.3", "worker", "function"),
        ("2.3", "set", "eager"),
        ("2.3", "order", "eager"),
    ],
)
def test_a_mended_script_repeats_and_so_does_one_whose_ops_change_places(rerun, line, fault, style):
    assert rerun(line, fault, style, mended=True)["repeats"]
