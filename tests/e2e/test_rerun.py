"""`samebits rerun` names each fault that is planted in a training script."""

import json
import re
import subprocess
import sys

import pytest

from tests.support import NEWEST, PROGRAMS
from tests.wheels.harness import INSIDE, simulation, variables

SCRIPT = INSIDE / "planted.py"


def line_of(comment, script=SCRIPT):
    (number,) = (n for n, text in enumerate(script.read_text().splitlines(), 1) if comment in text)
    return f"{script}:{number}"


@pytest.fixture
def rerun(install, answer):
    def run(line, fault, style, *options, mended=False, **settings):
        """With the stock wheel, unless the mending is to use ours."""
        installed = install(line)
        is_ours = mended and fault in ("crop", "nearest", "map")
        settings |= {"TF_DETERMINISTIC_OPS": 1} if is_ours else {"PYTHONPATH": installed.stock}
        if fault == "nearest":
            settings |= simulation(tensorflow=installed.release.version)
        command = [installed.python, SCRIPT, fault, style, *["mended"] * mended]
        return answer(*options, "--", *command, **settings)

    return run


@pytest.fixture
def answer(tmp_path):
    def run(*arguments, **settings):
        command = [sys.executable, "-Im", "samebits", "rerun", "--json", "-n", "2", *arguments]
        finished = subprocess.run(
            command, cwd=tmp_path, env=variables(**settings), capture_output=True, text=True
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


def test_a_session_is_told_by_its_op(rerun):
    found = rerun("2.3", "embedding", "session", STEPS=40)
    cause = found["cause"]
    assert (cause["kind"], cause["op"]) == ("race", "ScatterSub")
    assert cause["line"] == line_of("# descends")
    assert found["remedy"].startswith("The scatter-update patch fixes this")


def test_random_ops_in_a_loop_are_told_by_the_loop(rerun):
    found = rerun("2.3", "loop", "function")
    assert (found["cause"]["kind"], found["cause"]["line"]) == ("loop", line_of("# loops"))
    assert found["remedy"].startswith("Pass parallel_iterations=1 to the loop. The stateful-random")


def test_a_loaders_threads_are_told_by_the_loaders_line(rerun):
    found = rerun("2.3", "loader", "fit")
    assert [(one["line"], one["in_threads"]) for one in found["unseeded"]] == [
        (line_of("# draws in a thread"), True)
    ]


@pytest.mark.parametrize(
    "program",
    [one for one in PROGRAMS if re.search("tensorflow|keras", one.read_text())],
    ids=lambda path: path.stem,
)
def test_a_program_as_people_write_it(install, answer, program):
    installed = install(NEWEST if "import keras" in program.read_text() else "2.3")
    python = installed.stock_environment.python
    found = answer("--", python, program, TF_CPP_MIN_LOG_LEVEL=0)
    assert found["repeats"] == program.stem.startswith("repeats"), found


def test_another_machines_threads_are_tried_and_its_record_is_compared(install, answer):
    script = INSIDE / "long_sums.py"
    command = ["--", install("2.3").python, script]
    varied = answer("--vary=threads", "--record=run.record", *command)
    assert not varied["repeats"]
    assert (varied["cause"]["op"], varied["cause"]["line"]) == ("MatMul", line_of("# sums", script))
    assert answer("--against=run.record", *command)["repeats"]
    elsewhere = answer("--against=run.record", *command, TF_NUM_INTRAOP_THREADS=7)
    assert (elsewhere["cause"]["op"], elsewhere["cause"]["step"]) == ("MatMul", 1)
    assert elsewhere["settings"]["Threads"][1] == "7"
    assert answer("--vary=threads,isa", *command, TF_DETERMINISM_PORTABLE=1)["repeats"]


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
