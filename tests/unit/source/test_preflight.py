"""The checks before a build, on a machine made of scripts."""

import shutil
from types import SimpleNamespace

import pytest

from samebits.base import files
from samebits.base.cache import Cache
from samebits.base.errors import ToolError
from samebits.base.project import Project
from samebits.building.source import preflight
from samebits.building.source.build import fetch
from samebits.building.source.host import survey
from samebits.building.source.recipe import recipe_for
from samebits.building.source.traits import Traits
from tests.miniature.outlines import HERMETIC, NAMED, PACKAGING, SCRIPT, outline

GIB = 1 << 30
FINDER = "third_party/gpus/find_cuda_config.py"
FINDS_CUDA = """
import os, sys
root = os.environ.get("TF_CUDA_PATHS") or sys.exit("No cuda.h anywhere.")
print(f"cuda_version: 10.1\\ncuda_toolkit_path: {root}\\ncuda_include_dir: {root}/include")
"""
OLD = SCRIPT | {FINDER: FINDS_CUDA}


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.free = 100 * GIB
        self.variables = {"PATH": str(folder / "bin"), "TF_CUDA_PATHS": str(folder / "cuda")}
        files.write_all(folder, {"cuda/include/crt/host_config.h": "#if __GNUC__ > 8\n#error\n"})

    def install(self, name, **macros):
        lines = "".join(f"echo '#define __{macro}__ {value}'\n" for macro, value in macros.items())
        files.write_all(self.folder / "bin", {name: f"#!/bin/sh\n{lines}"})
        (self.folder / "bin" / name).chmod(0o755)
        return str(self.folder / "bin" / name)

    def check(self, texts, version, folder="", **user):
        """Returns the variables that the build would get."""
        user = self.variables | user
        order = outline(self.folder / folder, texts, version)
        traits = Traits.of(order.tree)
        host = survey(order, traits, user, self.folder / "preflight.log")
        recipe = recipe_for(order, traits, host, user)
        preflight.check(order, recipe, host, self.folder / "output")
        return recipe.variables


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    machine.install("gcc", GNUC=7, GLIBC_MINOR=27)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=machine.free))
    return machine


def test_a_fit_machine_passes_in_silence(machine, capsys):
    assert machine.check(OLD, "1.15.5")["GCC_HOST_COMPILER_PATH"].endswith("/bin/gcc")
    assert capsys.readouterr().err == ""


def test_all_problems_are_reported_at_once(machine):
    machine.install("gcc", GNUC=12, GLIBC_MINOR=36)
    machine.free = GIB
    with pytest.raises(ToolError) as raised:
        machine.check(OLD | {f"{PACKAGING}/build_pip_package.sh": "patchelf\n"}, "1.15.5")
    problems = str(raised.value).split("\n- ")[1:]
    phrases = ["needs GCC 8 or older", "gettid", "needs patchelf", "needs about 2 GiB"]
    for problem, phrase in zip(problems, phrases, strict=True):
        cause, _remedy = problem.splitlines()
        assert phrase in cause


def test_a_missing_toolkit_does_not_hide_a_missing_compiler(machine):
    with pytest.raises(ToolError, match=r"(?s)No cuda\.h.*TF_CUDA_PATHS.*compiler /no/gcc"):
        machine.check(OLD, "2.3.4", TF_CUDA_PATHS="", GCC_HOST_COMPILER_PATH="/no/gcc")


def test_a_build_without_cuda_needs_no_toolkit(machine):
    machine.check(OLD, "2.3.4", TF_CUDA_PATHS="", TF_NEED_CUDA="0")


def test_the_newest_gcc_that_the_toolkit_takes_is_found(machine):
    too_new = machine.install("gcc", GNUC=12)
    compilers = {major: machine.install(f"gcc-{major}", GNUC=major) for major in (7, 8, 9)}
    assert machine.check(OLD, "2.3.4")["GCC_HOST_COMPILER_PATH"] == compilers[8]
    with pytest.raises(ToolError, match="gcc is GCC 12"):
        machine.check(OLD, "2.3.4", GCC_HOST_COMPILER_PATH=too_new)


def test_gettid_stops_only_the_lines_that_define_it(machine):
    machine.install("gcc", GNUC=8, GLIBC_MINOR=30)
    with pytest.raises(ToolError, match=r"clashes with glibc 2\.30"):
        machine.check(OLD, "2.0.4")
    machine.check(OLD, "2.1.0rc0")
    machine.check(OLD | {"tensorflow/workspace.bzl": 'patch = "rename_gettid.patch"'}, "2.0.4")


def test_only_a_line_without_its_own_compiler_needs_clang(machine):
    machine.check(NAMED, "2.22.0", TF_CUDA_PATHS="")
    with pytest.raises(ToolError, match=r"compiler clang\.\n.*CLANG_CUDA_COMPILER_PATH"):
        machine.check(HERMETIC, "2.18.1")
    clang = machine.install("clang", GNUC=4, clang=1)
    assert machine.check(HERMETIC, "2.18.1")["CLANG_CUDA_COMPILER_PATH"] == clang


def test_capabilities_must_embed_ptx(machine):
    with pytest.raises(ToolError, match="sm_80,sm_90 embed no PTX"):
        machine.check(NAMED, "2.22.0", HERMETIC_CUDA_COMPUTE_CAPABILITIES="sm_80,sm_90")


def test_the_python_must_be_one_that_the_checkout_locks(machine):
    texts = {name.replace("3_11", "3_12"): text for name, text in NAMED.items()}
    with pytest.raises(ToolError, match=r"Python 3\.11\.\n  With --python, choose one of 3\.12\."):
        machine.check(texts, "2.22.0")


def test_bazels_version_must_be_known(machine):
    texts = {name: text for name, text in NAMED.items() if name != ".bazelversion"}
    with pytest.raises(ToolError, match="Set USE_BAZEL_VERSION"):
        machine.check(texts, "2.22.0")
    machine.check(texts, "2.22.0", USE_BAZEL_VERSION="7.7.0")


def test_a_space_in_the_path_is_refused(machine):
    with pytest.raises(ToolError, match="Set SAMEBITS_CACHE to a path with no spaces"):
        machine.check(NAMED, "2.22.0", folder="a cache")


def test_the_disk_needed_follows_the_checkout_less_what_is_built(machine):
    def hole(name, size):
        files.write_all(machine.folder, {name: ""})
        with (machine.folder / name).open("wb") as file:
            file.truncate(size)

    machine.free = 10 * GIB
    machine.check(NAMED, "2.22.0")
    hole("tree/sources", GIB // 4)
    with pytest.raises(ToolError, match="needs about 27 GiB more, and the cache's disk has 10"):
        machine.check(NAMED, "2.22.0")
    hole("output/objects", 20 * GIB)
    machine.check(NAMED, "2.22.0")


def test_another_lines_cuda_gets_a_warning(machine, capsys):
    machine.check(OLD, "2.8.4")
    assert "released for CUDA 11, and may not compile with 10.1" in capsys.readouterr().err


def test_offline_with_nothing_fetched_stops_before_bazelisk(machine, tmp_path):
    offline = Cache(tmp_path / "cache", offline=True)
    with pytest.raises(ToolError, match="does not have Bazel and this checkout's dependencies"):
        fetch(Project.own(), offline, outline(tmp_path, NAMED, "2.22.0"))
