"""The benchmark on a real wheel. Its counts are checked, and its times only for being there."""

import json
import re
import sys
import zipfile

import pytest

from samebits import cli
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.building.compile import ptx
from samebits.building.pipeline.additions import LIBRARY
from samebits.running.simulator.machine import Simulator
from tests.wheels.harness import check, official, variables


@pytest.fixture
def bench(install, tmp_path):
    def run(*options):
        command = [sys.executable, "-m", "samebits", "bench", "--wheel", install("2.3").wheel]
        out = check([*command, "--out", tmp_path, "--rounds", 3, *options], env=variables()).stdout
        return out, json.loads(next(tmp_path.glob("*.bench.json")).read_text())

    return run


def test_it_times_the_chosen_shapes_beside_stock(bench, tmp_path):
    shapes = ["ResizeNearestNeighborGrad/downsampled", "AddN/tiny"]
    parts = [f"--part={part}" for part in ("cpu", "overhead", "growth")]
    out, results = bench(*parts, *(f"--shape={shape}" for shape in shapes))
    assert [timing["shape"] for timing in results["timings"]] == shapes
    for timing in results["timings"]:
        assert timing["speedups"].keys() == {"stock-on", "stock-off"}
        assert all(0 < s["low"] <= s["median"] <= s["high"] for s in timing["speedups"].values())
    assert results["overhead"].keys() == {"call", "importing"}
    assert [round(growth["memory"]) for growth in results["growth"]] == [10, 1]
    assert all(growth["stock_time"] > 0 for growth in results["growth"])
    assert "The lowest speedup" in out
    assert shapes[0] in next(tmp_path.glob("*.bench.svg")).read_text()


def test_the_resize_gradients_move_no_more_memory_than_stock_unless_tiny(bench):
    out, results = bench("--part=simulated-gpu", "--shape=Resize*")
    assert "counts, not times" in out
    assert len(results["simulations"]) == 12
    for simulation in results["simulations"]:
        ours, stock = (simulation["counts"][name] for name in ("ours", "stock-off"))
        # Stock has no index tables, which outweigh a tiny image.
        tables = 64 if simulation["shape"].endswith("/tiny") else 0
        assert 0 < ours["sectors"] <= stock["sectors"] + tables, simulation["shape"]
        assert ours["downloads"] == 0


def test_it_times_whole_steps(bench, tmp_path):
    _, results = bench("--part=steps")
    assert results["is_complete"]
    assert [step["speedups"].keys() for step in results["steps"]] == [{"stock-on", "stock-off"}] * 3
    assert "U-Net step" in next(tmp_path.glob("*.bench.svg")).read_text()


def test_instructions_stay_within_a_few_times_stocks(bench):
    most = {
        "CropAndResizeGradImage/three-channels": 3,
        "SparseTensorDenseMatMul/vector": 15,
        "MaxPoolGradWithArgmax/features": 4,
        "AddN/three": 1.2,
        "UnsortedSegmentSum/embedding": 3,
        "DepthwiseConv2dNativeBackpropFilter/three-channels": 2,
    }
    # The last has no GPU kernel, and is left out.
    names = [*most, "SparseBincount/few-bins"]
    _, results = bench("--part=simulated-gpu", *(f"--shape={name}" for name in names))
    assert {simulation["shape"] for simulation in results["simulations"]} == most.keys()
    for simulation in results["simulations"]:
        ours, stock = (simulation["counts"][name] for name in ("ours", "stock-off"))
        assert ours["instructions"] <= most[simulation["shape"]] * stock["instructions"]
        assert ours["downloads"] <= stock["downloads"]


def test_bad_input_is_refused_before_anything_runs(install, capsys):
    installed = install("2.3")
    for wheel, shape, message in [
        (installed.wheel, "Resize", "No shape matches 'Resize'"),
        (official(installed.release), "*", "not a wheel that samebits built"),
    ]:
        assert cli.run(["bench", "--wheel", str(wheel), "--shape", shape], Project.own()) == 2
        assert message in capsys.readouterr().err


def test_no_kernel_spills_registers(install, tmp_path):
    compilers = Simulator.install(Project.own(), Cache.of_user()).translator.compilers
    with zipfile.ZipFile(install("2.3").wheel) as archive:
        (member,) = (name for name in archive.namelist() if name.endswith(LIBRARY))
        library = archive.extract(member, tmp_path)
    listing = ptx.extract(library, compilers, tmp_path / "log")
    spills = []
    for module in re.findall(r"(?ms)^\.version .*?(?=^Fatbin |\Z)", listing):
        (tmp_path / "module.ptx").write_text(module)
        for architecture in ("sm_50", "sm_60", "sm_70", "sm_75", "sm_80", "sm_90"):
            command = [compilers / "bin/ptxas", "-v", "-arch", architecture, "module.ptx"]
            log = check(command, cwd=tmp_path).stderr
            spills += re.findall(r"properties for (\w+)\n.* (\d+) bytes spill stores", log)
    assert len(spills) >= 6 * listing.count(".entry")
    assert {name for name, size in spills if size != "0"} == set()
