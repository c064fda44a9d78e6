"""The GPU kit, with the simulator as its GPU."""

import json
import lzma
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from samebits import cli
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.building.compile import ptx
from samebits.building.pipeline.additions import LIBRARY
from samebits.model.cases import shapes
from samebits.model.patchset.series import patches_for
from samebits.running.simulator.machine import Simulator
from samebits.validating.matrix.devices import real_gpus
from tests.wheels.harness import check, simulation


@pytest.fixture(scope="module")
def kit(install, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit") / "gpu kit"
    check(
        [
            sys.executable,
            "-m",
            "samebits",
            "gpu-kit",
            "--wheel",
            install("2.3").wheel,
            "--out",
            folder,
        ]
    )
    return folder


@pytest.fixture
def small_kit(kit, tmp_path):
    """A copy with one case, and a way to change it."""
    folder = shutil.copytree(kit, tmp_path / "kit")

    def keep(change=lambda _: None):
        index = json.loads((kit / "kit.json").read_text())
        index |= {"checks": index["checks"][:1], "timings": []}
        change(index["checks"][0])
        (folder / "kit.json").write_text(json.dumps(index))
        return folder

    return keep


def run(folder, *options, python=sys.executable, **variables):
    command = [python, "-Es", folder / "check.py", *options]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_it_passes_and_gives_no_time_for_a_simulated_gpu(kit, install, tmp_path):
    # The wheel's own Python is the oldest at hand.
    python = install("2.3").python
    path = {"PATH": "/usr/bin:/bin"}
    index = json.loads((kit / "kit.json").read_text())
    # The simulator would take minutes over them all.
    ids = ["Bincount,unweighted", "MaxPoolGradWithArgmax,features", "AddN,ten"]
    index["timings"] = [case for case in index["timings"] if case["id"] in ids]
    folder = shutil.copytree(kit, tmp_path / "kit")
    (folder / "kit.json").write_text(json.dumps(index))
    options = ["--json", tmp_path / "out.json", "--table", tmp_path / "out.md"]
    finished = run(folder, *options, python=python, **simulation() | path)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    results = json.loads((tmp_path / "out.json").read_text())
    assert results["device"]["kind"] == "simulated"
    assert results["checks"]["bits from PTX, by JIT"] == []
    assert [found["id"] for found in results["timings"]] == ids
    for found in results["timings"]:
        assert {time for side in ("ours", "stock") for _, time in found[side]} == {None}
    assert " us" not in finished.stdout
    table = (tmp_path / "out.md").read_text()
    assert "(simulated)" in table
    assert "| AddN | ten |  |  |\n" in table


def test_it_has_a_large_case_of_every_op_that_is_benchmarked_on_a_gpu(kit, install):
    release = install("2.3").release
    every = shapes.of_patches(patches_for(Project.own(), release), release)
    timings = json.loads((kit / "kit.json").read_text())["timings"]
    assert {case["op"] for case in timings} == {s.declared.op for s in every} - {"SparseBincount"}


def test_each_scatter_is_given_to_pytorch_as_rows_that_add_up_to_our_result(kit):
    script = (
        "import hashlib, json, numpy, pytorch\n"
        "for case in json.load(open('kit.json'))['timings']:\n"
        "    if case['arguments']:\n"
        "        rows, ids, terms = pytorch.as_rows(case['op'], case['arguments'])\n"
        "        numpy.add.at(rows, ids, terms)\n"
        "        is_ours = hashlib.sha256(rows.tobytes()).hexdigest() == case['sha256']\n"
        "        print(case['op'] if is_ours else '')"
    )
    # A row of more than one chunk has other bits, but each op has a shape with none.
    assert len(set(check([sys.executable, "-c", script], cwd=kit).stdout.split())) == 8


def test_it_is_small_and_launches_every_kernel_from_the_shipped_fatbins(kit, install, tmp_path):
    assert sum(path.stat().st_size for path in kit.rglob("*")) < 40e6
    with zipfile.ZipFile(install("2.3").wheel) as archive:
        shipped, library = archive.read(LIBRARY), archive.extract(LIBRARY, tmp_path)
    assert {lzma.decompress(p.read_bytes()) in shipped for p in kit.glob("kernels/*")} == {True}

    compilers = Simulator.install(Project.own(), Cache.of_user()).translator.compilers
    entries = re.findall(r"\.entry (\w+)", ptx.extract(library, compilers, tmp_path / "log"))
    checks = json.loads((kit / "kit.json").read_text())["checks"]
    launched = {step.get("kernel") for case in checks for step in case["plan"]["steps"]}
    # 2.3 registers none of these for the GPU, but for the first, which only a program can reach.
    later = re.compile(r"csr_coordinates|bf16|resize_bilinear_f16|sparse_matmul_(?!f32)")
    assert [name for name in entries if name not in launched and not later.search(name)] == []

    # A real driver must be able to compile what was cut out of stock's modules.
    for path in kit.glob("stock/*"):
        (tmp_path / "cut.ptx").write_bytes(lzma.decompress(path.read_bytes()))
        check([compilers / "bin/ptxas", "-arch=sm_90", tmp_path / "cut.ptx", "-o", os.devnull])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda case: case.update(sha256="0" * 64),
        lambda case: case["plan"]["steps"].pop(),
        lambda case: case["plan"]["steps"][-1].update(block=[2048, 1, 1]),
    ],
    ids=["digest", "unwritten-output", "refused-launch"],
)
def test_wrong_bits_fail(small_kit, spoil):
    finished = run(small_kit(spoil), "--bits-only", **simulation())
    assert finished.returncode == 1
    assert "FAILED" in finished.stdout


def test_the_code_that_times_a_real_gpu(small_kit):
    script = (
        "import json, replay, timing\n"
        "timing.HEAD_START_BYTES = 4\n"
        "gpu = replay.Gpu(0)\n"
        "gpu.is_simulated = False\n"
        "(case,) = json.load(open('kit.json'))['checks']\n"
        "short = dict(case['plan'], steps=case['plan']['steps'][:-1])\n"
        "every = []\n"
        "for stock, other in [(case['plan'],) * 2, (short, case['plan']), (None, short)]:\n"
        "    own = dict(case, arguments={}, stock=stock, sweep={'halved': other})\n"
        "    every.append(timing.of_ours(gpu, own))\n"
        "    timing.add_rivals(gpu, own, every[-1])\n"
        "print(*(line for found in every[:2] for line in timing.lines(found)), sep='\\n')\n"
        "print(*timing.table('a GPU', every), every[2]['failures'], sep='\\n')"
    )
    out = check(
        [sys.executable, "-c", script], cwd=small_kit(), env=os.environ | simulation()
    ).stdout
    assert len(re.findall(r"(?m)^    (ours  |halved)  samebits_.* \d+\.\d us$", out)) == 8
    assert out.count("times as fast as stock") == out.count("stock was not timed") == 1
    assert "| Ours, us | Stock | Tiles halved |" in out
    rows = [row for row in out.splitlines() if row.startswith("| Resize")]
    assert [len(re.findall(r"\| \d+\.\d\d", row)) for row in rows] == [3, 2, 0]
    assert "halved: the result differs" in out


def test_only_the_named_cases_run(kit):
    finished = run(kit, "--bits-only", "--only", "AddN,float16*", **simulation())
    assert "bits of 1 cases" in finished.stdout
    assert run(kit, "--only", "AddM*", **simulation()).returncode == 2


def test_a_cuda_12_0_driver_is_not_asked_to_compile_newer_ptx(small_kit):
    finished = run(small_kit(), **simulation(driver=12000) | {"PATH": "/usr/bin:/bin"})
    assert finished.returncode == 0
    assert "by JIT: not run" in finished.stdout


def test_a_sanitizer_is_run_and_heeded(small_kit, tmp_path):
    # The real one needs a real GPU.
    fake = tmp_path / "compute-sanitizer"
    fake.write_text('#!/bin/sh\n[ "$2" = racecheck ] && echo a hazard && exit 1\nshift 4; "$@"\n')
    fake.chmod(0o755)
    finished = run(small_kit(), **simulation(), PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert finished.returncode == 1
    assert "memcheck: ok\ncompute-sanitizer racecheck: FAILED\n  a hazard" in finished.stdout


@pytest.mark.parametrize(
    ("machine", "message"),
    [({"driver": 11080}, "CUDA 12.0"), ({"capability": 35}, "capability 5.0")],
)
def test_a_machine_that_is_too_old_is_told_the_minimum(kit, machine, message):
    finished = run(kit, **simulation(**machine))
    assert finished.returncode == 3
    assert message in finished.stderr


def test_it_passes_on_a_real_gpu(kit, tmp_path):
    if not real_gpus(Cache(tmp_path)):
        pytest.skip("There is no real GPU.")
    finished = run(kit)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "(real)" in finished.stdout


def test_no_gpu_is_no_pass(kit):
    assert run(kit, **simulation() | {"CUDA_VISIBLE_DEVICES": "-1"}).returncode == 3


def test_a_folder_of_other_files_is_left_alone(install, project, tmp_path):
    (tmp_path / "results.json").write_text("mine")
    assert (
        cli.run(["gpu-kit", "--wheel", str(install("2.3").wheel), "--out", str(tmp_path)], project)
        == 2
    )
    assert (tmp_path / "results.json").read_text() == "mine"
