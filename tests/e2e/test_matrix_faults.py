"""The matrix catches each fault that is planted, and says how to see it again."""

import json
import shlex
from pathlib import Path

import pytest

from samebits import cli
from samebits.base.cache import Cache
from samebits.building.compile import ptx
from samebits.building.pipeline.additions import LIBRARY
from samebits.building.pipeline.overlay import Overlay
from samebits.building.wheel import archive
from samebits.validating.matrix.execute import Station
from samebits.validating.matrix.plan import Selection
from samebits.validating.matrix.run import Matrix
from samebits.validating.matrix.subject import Subject
from samebits.validating.report import storage
from samebits.validating.report.model import Report
from tests.support import keep_only, replace, stock_of
from tests.wheels.harness import official, simulation

FAULTS = Path(__file__).with_name("planted_faults.h")


@pytest.fixture
def matrix(project, tmp_path, capsys, monkeypatch):
    """Returns the exit code, and the report that was printed."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")

    def run(wheel, *options):
        arguments = ["matrix", "--json", "--wheel", wheel, "--out", tmp_path / "reports", *options]
        code = cli.run([str(argument) for argument in arguments], project)
        out, err = capsys.readouterr()
        assert out, err
        return code, Report(**json.loads(out))

    return run


def test_the_stock_wheel_fails(installed, matrix):
    wheel = official(installed.release)
    code, report = matrix(wheel, "--cell", "*Nearest*,float32,channels=3/*/rerun")
    assert (code, report.verdict) == (1, "failed")
    reruns = {cell.device: cell.patched.status for cell in report.cells if cell.axis == "rerun"}
    on_gpu = "differs" if installed.release.line == "2.3" else "raised"
    assert reruns == {"cpu": "not-ours", "simulated-gpu": on_gpu}


def test_shards_merge_and_a_control_that_never_fails_is_unproven(
    install, matrix, project, tmp_path
):
    options = [
        install("2.3").wheel,
        "--patch",
        "resize-bilinear-grad",
        "--device",
        "cpu",
        "--shard",
    ]
    (first_code, first), (second_code, second) = (matrix(*options, n) for n in ("1/2", "2/2"))
    assert (first_code, second_code) == (0, 0)
    assert (
        cli.run(["report", "merge", *map(str, tmp_path.glob("reports/*-of-2.json"))], project) == 1
    )
    merged = storage.read(next(tmp_path.glob("reports/*.report.json")))
    assert merged.cells == first.cells + second.cells
    assert merged.verdicts == {"resize-bilinear-grad": "unproven"}
    assert {cell.stock.runs for cell in merged.cells if cell.axis == "rerun"} == {100}


def test_each_planted_fault_is_caught(project, matrix, tmp_path, monkeypatch, capsys):
    keep_only(project, "resize-bilinear-grad", "resize-nearest-grad", "crop-and-resize-grad")
    crop = project.patches / "crop-and-resize-grad"
    replace(project.libraries / "kernel-primitives/exact.h", "#if !defined(__CUDA_ARCH__)", "#if 1")
    replace(crop / "crop_boxes_grad_gpu.h", "    __syncthreads();\n  }", "  }")
    nearest = project.patches / "resize-nearest-grad/resize_nearest_grad.cu"
    replace(nearest, "GPU_ENTRY(", FAULTS.read_text() + "GPU_ENTRY(")
    # Zeros that repeat perfectly, along every axis of the CPU.
    replace(crop / "crop_boxes_grad_cpu.h", "memcpy(", "sums = {};\n    memcpy(")
    # The build's own lint would stop the first two.
    monkeypatch.setattr(ptx, "require_exact", lambda _: None)
    wheel = Overlay.of(project, Cache.of_user(), stock_of(project, "2.3")).build(tmp_path).wheel

    nearest = "ResizeNearestNeighborGrad,{},channels={}/simulated-gpu".format
    contracted = "ResizeBilinearGrad,float32,half_pixel_centers,channels=3/simulated-gpu"
    boxes = "CropAndResizeGradBoxes,float32,channels=64"
    expected = {
        f"{nearest('float32', 3)}/rerun": "differs",  # A float atomic.
        f"{nearest('float32', '16,size=24')}/rerun": "ok",
        f"{nearest('float64', 3)}/oracle": "crashed",  # An overrun.
        f"{nearest('float64', '16,size=24')}/oracle": "ok",
        f"{nearest('float16', 3)}/oracle": "wrong",  # Zeros, against a float64 reference.
        f"{contracted}/rerun": "ok",
        f"{contracted}/device": "differs",
        f"{boxes}/simulated-gpu,seed=2/seed": "differs",  # A missing barrier.
        f"{boxes}/cpu,threads=8/rerun": "ok",
        f"{boxes}/cpu/oracle": "wrong",
        "mask-r-cnn/cpu/oracle": "wrong",
    }
    code, report = matrix(wheel, *(word for name in expected for word in ("--cell", name)))
    outcomes = {cell.id: cell.patched for cell in report.cells}
    assert (code, {name: outcome.status for name, outcome in outcomes.items()}) == (1, expected)
    assert "writes 8 bytes out of bounds" in outcomes[f"{nearest('float64', 3)}/oracle"].message
    assert outcomes[f"{nearest('float32', 3)}/rerun"].index == (0, 0, 0, 0)

    # A failure says how to see it again, and that gives the same failure.
    wanted = outcomes[f"{contracted}/device"]
    assert (
        cli.run(["matrix", "--wheel", str(wheel), "--cell", f"{contracted}/device"], project) == 1
    )
    lines = capsys.readouterr().out.splitlines()
    assert f"  differs on the device axis: {wanted.message}" in lines
    assert f"at {list(wanted.index)}" in wanted.message
    assert f"{wanted.ulps} ulp" in wanted.message
    command = ["samebits", "matrix", "--wheel", str(wheel), "--cell", f"{contracted}/device"]
    assert f"  {shlex.join(command)}" in lines


def test_a_library_that_did_not_load_is_caught(install, matrix, tmp_path):
    good = install("2.3").wheel
    stem = good.name.partition("-cp")[0]
    archive.rewrite(good, tmp_path / good.name, stem, stem, {LIBRARY: b"not a library"})
    code, report = matrix(tmp_path / good.name, "--patch", "resize-nearest-grad", "--device", "cpu")
    assert code == 1
    assert all("did not load" in cell.patched.message for cell in report.cells)


def test_a_crash_and_a_hang_fail_by_name_and_the_rest_go_on(install, matrix, project):
    folder = project.libraries / "overlay-runtime"
    bodies = {"crashes": "os.abort()", "hangs": "time.sleep(999)", "works": "return [1.5]"}
    functions = "".join(f"def {name}(place):\n    {body}\n" for name, body in bodies.items())
    (folder / "programs.py").write_text(f"import os, time\n{functions}")
    (folder / "cases.py").write_text("def answer():\n    return [1.5]\n")
    declared = '[[programs]]\nname = "{}"\noracle = "float64"\nreference = "answer"\n'.format
    (folder / "cases.toml").write_text(
        "format = 1\nonly_adds_api = true\n" + "".join(map(declared, bodies))
    )
    cells = [f"--cell={name}/cpu/oracle" for name in bodies]
    code, report = matrix(install("2.3").wheel, *cells, "--timeout", "5")
    found = {cell.case: (cell.patched.status, cell.stock) for cell in report.cells}
    assert (code, found) == (
        1,
        {"crashes": ("crashed", None), "hangs": ("hung", None), "works": ("ok", None)},
    )


def test_the_cells_of_a_real_gpu_with_the_simulator_in_its_place(install, project, tmp_path):
    installed = install("2.3")
    environment = installed.environment
    sides = {"patched": {}, "stock": {"PYTHONPATH": str(installed.stock)}}
    stations = {
        (side, device): Station(environment, variables | more)
        for side, variables in sides.items()
        for device, more in [("cpu", {}), ("gpu", simulation())]
    }
    selection = Selection(cells=["CropAndResizeGradBoxes,float32,channels=3/gpu*"])
    planned = Matrix.of(project, Subject.of(project, installed.wheel), selection, ["A", "B"])
    report = planned.run(stations, tmp_path, 60, lambda _: None)
    assert report.verdict == "passed"
    assert {cell.axis for cell in report.cells if cell.control_failed} >= {"rerun", "load"}
