"""The order of `publish`. Its build and its cells are stand-ins here, and real in tests/wheels."""

import contextlib
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from samebits.base import digests
from samebits.building.pipeline.delivery import Built
from samebits.building.pipeline.target import Target
from samebits.validating.matrix.run import Matrix
from samebits.validating.report import gate
from samebits.validating.report.model import Report
from tests.support import ROOT
from tests.unit.index import makers


@pytest.fixture
def steps(wheel, monkeypatch):
    steps = SimpleNamespace(taken=[], spoil=lambda _: None)

    def build(*_):
        steps.taken.append("build")
        return Built(wheel, digests.of_file(wheel), None)

    def run(*_):
        steps.taken.append("matrix")
        stored = makers.report(wheel)
        steps.spoil(stored)
        return Report(**stored)

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    monkeypatch.setattr(Target, "build", build)
    monkeypatch.setattr(Matrix, "stations", lambda *_: contextlib.nullcontext())
    monkeypatch.setattr(Matrix, "run", run)
    return steps


@pytest.fixture
def publish(samebits, steps, root):
    return lambda *options: samebits("publish", "2.3", "--index", root, *options)


def test_a_passing_report_of_the_same_bytes_is_reused(publish, steps):
    assert [json.loads(publish("--json").out)["added"] for _ in "12"] == ["wheel", "nothing"]
    assert steps.taken == ["build", "build"]


@pytest.mark.parametrize(
    "spoil",
    [
        None,
        makers.fail,
        makers.leave_unproven,
        lambda stored: stored["wheel"].update(sha256="1" * 64),
        lambda stored: stored["scope"].update(filters=["--device cpu"]),
        dict.clear,
    ],
)
def test_with_any_other_report_the_matrix_runs(publish, steps, wheel, spoil):
    if spoil:
        makers.write_report(wheel, spoil)
    else:
        gate.path_beside(wheel).unlink()
    assert json.loads(publish("--json").out)["added"] == "wheel"
    assert steps.taken == ["build", "matrix"]


@pytest.mark.parametrize(
    ("spoil", "options", "code"),
    [
        (makers.fail, ["--allow-unproven"], 1),
        (makers.leave_unproven, [], 1),
        (makers.leave_unproven, ["--allow-unproven"], 0),
    ],
)
def test_the_new_report_is_judged(publish, steps, wheel, root, spoil, options, code):
    gate.path_beside(wheel).unlink()
    steps.spoil = spoil
    assert publish(*options).code == code
    assert (root / "simple").exists() == (code == 0)


def test_a_bad_destination_is_refused_before_the_build(samebits, publish, steps, root):
    assert samebits("publish", "2.3").code == 2
    assert publish("--upload=nowhere").code == 2
    root.write_text("A file.")
    assert "Cannot write" in publish().err
    root.unlink()
    (root / "other").mkdir(parents=True)
    assert "is not an index" in publish().err
    assert steps.taken == []


def test_what_no_matrix_could_mend_is_refused_before_it(publish, index, steps, wheel, tmp_path):
    assert "lists none" in publish("--require-gpu").err
    gate.path_beside(wheel).unlink()
    index("add", makers.wheel(tmp_path, salt="other"))
    assert "Raise the revision" in publish().err
    assert steps.taken == ["build", "build"]


def test_hardware_may_have_been_on_another_machine(publish, wheel):
    makers.write_report(wheel, gpu="H100")
    assert "real GPU" in publish("--require-gpu").out


@pytest.mark.parametrize(
    ("value", "flags"), [("1", ["--require-gpu", "--allow-unproven"]), ("0", []), ("", [])]
)
def test_makes_variables_stay_text(tmp_path, value, flags):
    show = tmp_path / "show.py"
    show.write_text("import json, os, sys; print(json.dumps([sys.argv[3:], dict(os.environ)]))")
    text = f"{makers.HOSTILE} $(shell false) $$HOME"
    variables = {"TF": "2.3", "PY": "3.7", "INDEX": text, "UPLOAD": text}
    variables |= {"REQUIRE_GPU": value, "ALLOW_UNPROVEN": value, "VENV": f"{sys.executable} {show}"}
    command = ["make", "-s", "--old-file=env", "publish", *map("=".join, variables.items())]
    output = subprocess.check_output(command, cwd=ROOT, env={"PATH": os.environ["PATH"]})
    words, environment = json.loads(output)
    assert words[: len(flags) + 3] == ["publish", f"--index={text}", *flags, "--python=3.7"]
    assert environment["SAMEBITS_UPLOAD"] == text
