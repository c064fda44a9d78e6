"""The build as users meet it: installed with pip, cold, interrupted, repeated and broken."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from samebits import cli, digests
from tests.support import ROOT, git, replace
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


def test_from_git_with_a_cold_cache_after_an_interrupt_and_twice_at_once(install, clone, tmp_path):
    command = [pip_install(f"git+{clone.as_uri()}", clone), "wheel", "2.3"]
    folder = tmp_path / "any folder"
    folder.mkdir()
    cache = tmp_path / "another cache"

    def start():
        return subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | {"SAMEBITS_CACHE": str(cache)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # A shell's background jobs ignore Ctrl-C, and so would their children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    for step in ("Downloading the official", "Installing compilers", "Proving"):
        with start() as build:
            assert any(line.startswith(step) for line in build.stdout)
            with pytest.raises(subprocess.TimeoutExpired):
                build.wait(0.3)
            build.send_signal(signal.SIGINT)
            assert "Interrupted" in build.stdout.read()
        assert build.returncode == 130
        assert list(folder.glob("dist/*")) == []

    with start() as first, start() as second:
        outputs = sorted([first.stdout.read(), second.stdout.read()], key=len)
    assert (first.returncode, second.returncode) == (0, 0), outputs
    assert "Up to date" in outputs[0]
    assert "switch on:   1" in outputs[1]
    (wheel,) = (folder / "dist").iterdir()
    reference = install("2.3").wheel
    assert (wheel.name, digests.of_file(wheel)) == (reference.name, digests.of_file(reference))
    assert list(cache.glob("*/*.partial")) == []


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
            "templates/kernels/overlay/registry.cc.j2",
            "entry->factory.reset(",
            "entry = new Registration;\n  entry->factory.reset(",
            1,
            "CropAndResizeGradImage: our kernel ran 0 of 20 times",
        ),
        (
            "templates/kernels/overlay/group.cu",
            "GPU_ENTRY(",
            "#ifdef __CUDACC__\n__global__ void racy(float* x) { atomicAdd(x, 1); }\n#endif\n"
            "GPU_ENTRY(",
            1,
            "a float atomic",
        ),
        ("templates/kernels/overlay/exports.cc", "return true;", "oops;", 3, "error: 'oops'"),
    ],
    ids=["takeover-without-effect", "float-atomic", "compile-error"],
)
def test_a_bad_build_gives_no_wheel(project, tmp_path, capsys, path, old, new, code, message):
    replace(project.root / path, old, new)
    assert cli.run(["wheel", "2.3", "--out", str(tmp_path / "dist")], project) == code
    assert message in capsys.readouterr().err
    assert list(tmp_path.glob("dist/*")) == []
