"""The build as users meet it: installed with pip, cold, interrupted, offline, shared and broken."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from samebits import cli
from samebits.base import digests
from samebits.base.cache import Cache
from samebits.building.wheel import archive
from samebits.model.release.stock import stock_wheel
from samebits.model.release.table import resolve
from tests.e2e.remote_cache import serving
from tests.support import ROOT, git, keep_only, replace, stock_of
from tests.wheels.harness import check


@pytest.fixture
def clone(tmp_path):
    """The working files, committed to a repository of their own."""
    folder = tmp_path / "clone"
    ignored = shutil.ignore_patterns(".*", "dist", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=ignored)
    git(folder, "init", "--quiet")
    git(folder, "add", ".")
    git(folder, "commit", "--quiet", "--message", "All")
    return folder


def pip_install(what, clone):
    """Returns the samebits command, with the clone that it came from gone."""
    venv = clone.with_name("venv")
    check([sys.executable, "-m", "venv", venv])
    check([venv / "bin" / "pip", "install", what], cwd=clone)
    shutil.rmtree(clone)
    return venv / "bin" / "samebits"


@pytest.fixture
def remote_cache(tmp_path):
    with serving(tmp_path) as url:
        yield url


@pytest.fixture
def closed_url():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}"


def test_from_git_with_a_cold_cache_interrupted_offline_and_sharing_a_remote_cache(
    install, clone, tmp_path, closed_url, remote_cache
):
    samebits = pip_install(f"git+{clone.as_uri()}", clone)
    folder = tmp_path / "any folder"
    folder.mkdir()
    cache = tmp_path / "another cache"
    shared = f"--bazel-flags=--remote_cache={remote_cache}"

    def start(*arguments, **settings):
        return subprocess.Popen(
            [samebits, *arguments],
            cwd=folder,
            env=os.environ | {"SAMEBITS_CACHE": str(cache), **settings},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # A shell's background jobs ignore Ctrl-C, and so would their children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def offline(*arguments):
        sources = ("PIP_INDEX_URL", "SAMEBITS_CONDA_CHANNEL", "npm_config_registry", "https_proxy")
        return start(*arguments, "--offline", **dict.fromkeys(sources, closed_url))

    def interrupt(running, step):
        with running:
            assert any(line.startswith(step) for line in running.stdout)
            with pytest.raises(subprocess.TimeoutExpired):
                running.wait(0.3)
            running.send_signal(signal.SIGINT)
            assert "Interrupted" in running.stdout.read()
        assert running.returncode == 130
        assert list(folder.glob("dist/*")) == []

    def finish(running):
        with running:
            output = running.stdout.read()
        assert running.returncode == 0, output
        return output

    for step in ("Downloading the official", "Installing compilers"):
        interrupt(start("wheel", "2.3"), step)
    finish(start("fetch", "2.3"))
    interrupt(offline("wheel", "2.3", shared), "Checking that the patched")

    # With all that was built pruned, only the server can know these actions.
    finish(start("cache", "prune"))
    both = [offline("wheel", "2.3", shared) for _ in range(2)]
    waited, built = sorted(map(finish, both), key=len)
    assert "Up to date" in waited
    assert "determinism on:   1" in built
    assert re.search(r"Bazel: \d+ processes: \d\d+ remote cache hit, 2 internal\.\n", built), built

    (wheel,) = (folder / "dist").iterdir()
    reference = install("2.3").wheel
    assert (wheel.name, digests.of_file(wheel)) == (reference.name, digests.of_file(reference))
    assert list(cache.glob("*/*.partial")) == []
    finish(offline("matrix", "--wheel", wheel, "--cell", "*Boxes,float32,channels=3/cpu/oracle"))


def test_a_vendors_wheel_in_cxx11_is_built_and_is_its_own_control(project, tmp_path, capsys):
    """The official 2.0, renamed as a vendor would, with no table to vouch for it."""
    cache, official = Cache.of_user(), stock_of(project, "2.0")
    assert "-std=c++11" in resolve(project, "2.0").cxx_flags
    vendors = tmp_path / official.name.changed("2.0.4+acme")
    stems = "tensorflow_gpu-2.0.4", "tensorflow_gpu-2.0.4+acme"
    archive.rewrite(stock_wheel(official, cache), vendors, *stems, {})

    def samebits(*arguments):
        assert cli.run(list(map(str, arguments)), project) == 0
        return capsys.readouterr().out

    samebits("wheel", "--from-wheel", vendors, "--out", tmp_path / "dist")
    (wheel,) = (tmp_path / "dist").iterdir()
    assert re.match(r"tensorflow_gpu-2\.0\.4\+det\.\d+\.vendor\.h\w+-cp37-cp37m-", wheel.name)
    sha256 = digests.of_file(vendors)
    vendors.unlink()
    cells = ["--cell", "*Boxes,float32,channels=3/*/oracle", "--cell", "cudnn-algorithms/*"]
    report = json.loads(samebits("matrix", "--json", "--wheel", wheel, *cells))
    assert (report["wheel"]["stock_sha256"], report["hosts"][0]["python"]) == (sha256, "3.7")
    assert report["verdicts"]["cudnn-settings"] == "passed"


def test_from_a_folder_and_over_a_damaged_wheel(install, clone, tmp_path):
    reference = install("2.3").wheel
    wheel = tmp_path / "dist" / reference.name
    wheel.parent.mkdir()
    wheel.write_bytes(b"damaged")
    command = [pip_install(".", clone), "wheel", "2.3"]
    assert "Built dist/" in check(command, cwd=tmp_path).stdout
    assert digests.of_file(wheel) == digests.of_file(reference)
    assert check(command, cwd=tmp_path).stdout == f"Up to date: dist/{wheel.name}\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "code", "message"),
    [
        # The swap runs and reports success, but on an entry that nothing reads.
        (
            "templates/lib/overlay-runtime/registry.cc.j2",
            "entry->factory.reset(",
            "entry = new Registration;\n  entry->factory.reset(",
            1,
            "ResizeNearestNeighborGrad: our kernel ran 0 of 20 times",
        ),
        (
            "patches/resize-nearest-grad/resize_nearest_grad.cu",
            "GPU_ENTRY(",
            "#ifdef __CUDACC__\n__global__ void racy(float* x) { atomicAdd(x, 1); }\n#endif\n"
            "GPU_ENTRY(",
            1,
            "a float atomic",
        ),
        ("templates/lib/overlay-runtime/exports.cc", "return true;", "oops;", 3, "error: 'oops'"),
    ],
    ids=["override-without-effect", "float-atomic", "compile-error"],
)
def test_a_bad_build_gives_no_wheel(project, tmp_path, capsys, path, old, new, code, message):
    keep_only(project, "resize-nearest-grad")
    replace(project.root / path, old, new)
    assert cli.run(["wheel", "2.3", "--out", str(tmp_path / "dist")], project) == code
    assert message in capsys.readouterr().err
    assert list(tmp_path.glob("dist/*")) == []
