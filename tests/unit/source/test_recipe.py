"""What each generation of upstream's build is given."""

from pathlib import Path

import pytest
from packaging.version import Version

from samebits.base.errors import InputError
from samebits.building.compile.flags import BazelFlags
from samebits.building.source.host import Compiler, Host, Toolkit
from samebits.building.source.recipe import label_setup_py, recipe_for, settings_in
from samebits.building.source.traits import Traits
from tests.miniature.outlines import HERMETIC, NAMED, PACKAGING, SCRIPT, outline

SETUP = f"{PACKAGING}/setup.py"


def machine(cuda="10.1", gcc=7):
    return Host(Toolkit(Path("/cuda"), Version(cuda), 12), Compiler(Path("/cc"), gcc, None))


@pytest.fixture
def recipe(tmp_path):
    def make(texts, version, host=None, flags=(), **user):
        order = outline(tmp_path, texts, version, BazelFlags(build=flags))
        return recipe_for(order, Traits.of(order.tree), host or Host(), user)

    return make


def test_the_first_generation_is_configured_by_variables(recipe):
    made = recipe(SCRIPT, "2.3.4", machine())
    assert made.target == f"//{PACKAGING}:build_pip_package"
    assert made.traits.needs_configure
    assert made.variables["TF_NEED_CUDA"] == "1"
    assert made.variables["TF_CUDA_CLANG"] == "0"
    assert made.variables["GCC_HOST_COMPILER_PATH"] == "/cc"
    # Bazel 0.24 has no --repo_env, and --config=opt would bring -march=native.
    assert made.flags == ("--copt=-mavx",)


def test_the_second_generation_takes_its_label_from_setup_py(recipe):
    made = recipe(HERMETIC, "2.18.1", Host(compiler=Compiler(Path("/clang"), None, None)))
    assert made.target == f"//{PACKAGING}:wheel"
    assert not made.traits.needs_configure
    assert not made.traits.bazel_names_wheel
    assert made.flags[:2] == ("--config=cuda_clang", "--config=cuda_wheel")
    assert "--repo_env=HERMETIC_PYTHON_VERSION=3.11" in made.flags
    assert "--repo_env=CLANG_CUDA_COMPILER_PATH=/clang" in made.flags
    assert not [flag for flag in made.flags if "ML_WHEEL" in flag]


def test_the_third_generation_is_a_release_with_a_suffix(recipe):
    made = recipe(NAMED, "2.22.0")
    assert "--repo_env=ML_WHEEL_TYPE=release" in made.flags
    assert "--repo_env=ML_WHEEL_VERSION_SUFFIX=+det.2.src" in made.flags


def test_the_wheel_target_can_come_before_hermetic_cuda(recipe):
    made = recipe(HERMETIC | {".bazelrc": "# HERMETIC_CUDA_VERSION=12.5\n"}, "2.17.1", machine())
    assert made.target == f"//{PACKAGING}:wheel"
    assert made.traits.needs_configure


def test_a_checkout_with_no_known_target_is_refused(recipe):
    with pytest.raises(InputError, match="neither :build_pip_package nor :wheel"):
        recipe({}, "2.3.4")


@pytest.mark.parametrize(
    ("cuda", "capabilities"),
    [("10.0", "6.0,7.0"), ("11.2", "6.0,7.0,8.0"), ("12.2", "6.0,7.0,8.0,9.0")],
)
def test_capabilities_are_those_that_the_toolkit_knows(recipe, cuda, capabilities):
    made = recipe(SCRIPT, "2.3.4", machine(cuda))
    assert made.variables["TF_CUDA_COMPUTE_CAPABILITIES"] == capabilities


@pytest.mark.parametrize(
    ("user", "capabilities"),
    [
        ({}, "sm_60,sm_70,sm_80,compute_90"),
        ({"HERMETIC_CUDA_VERSION": "13.0.0"}, "sm_75,sm_80,compute_90"),
        ({"HERMETIC_CUDA_COMPUTE_CAPABILITIES": "compute_80"}, "compute_80"),
        ({"TF_CUDA_COMPUTE_CAPABILITIES": "8.6"}, "8.6"),
    ],
)
def test_hermetic_capabilities_outrank_the_bazelrc(recipe, user, capabilities):
    flags = recipe(NAMED, "2.22.0", **user).flags
    assert f"--repo_env=HERMETIC_CUDA_COMPUTE_CAPABILITIES={capabilities}" in flags


def test_a_cuda_version_that_is_none_is_named(recipe):
    with pytest.raises(InputError, match="HERMETIC_CUDA_VERSION=newest is not a version"):
        recipe(NAMED, "2.22.0", HERMETIC_CUDA_VERSION="newest")


def test_the_users_variables_and_flags_win(recipe):
    user = {"TF_CUDA_PATHS": "/opt/cuda", "TF_NEED_TENSORRT": "1", "CC_OPT_FLAGS": "-mavx2 -mfma"}
    made = recipe(SCRIPT, "2.3.4", machine(), flags=("--jobs=9",), TF_NEED_ROCM="", **user)
    assert user.items() <= made.variables.items()
    assert made.variables["TF_NEED_ROCM"] == "0"
    assert made.flags == ("--copt=-mavx2", "--copt=-mfma", "--jobs=9")


@pytest.mark.parametrize(
    ("user", "configs"),
    [({"TF_CUDA_CLANG": "0"}, ["cuda_nvcc", "cuda_wheel"]), ({"TF_NEED_CUDA": "no"}, [])],
)
def test_the_users_switches_choose_the_configs(recipe, user, configs):
    flags = recipe(NAMED, "2.22.0", **user).flags
    assert [flag[9:] for flag in flags if flag.startswith("--config=")] == configs


@pytest.mark.parametrize(("gcc", "mended"), [(10, False), (11, True), (None, False)])
def test_a_new_gcc_is_given_limits(recipe, gcc, mended):
    flags = recipe(SCRIPT, "2.4.4", machine(gcc=gcc)).flags
    assert ("--cxxopt=-includelimits" in flags) == mended
    assert ("--host_cxxopt=-includelimits" in flags) == mended


@pytest.mark.parametrize(
    ("version", "pins"),
    [
        ("1.14.0", ["numpy<1.19"]),
        ("2.3.4", ["numpy<1.19"]),
        ("2.4.0rc1", ["numpy~=1.19.2"]),
        ("2.10.1", ["numpy<1.24"]),
        ("2.15.1", []),
    ],
)
def test_numpy_is_pinned_by_line(recipe, version, pins):
    assert [name for name in recipe(SCRIPT, version).packages if "numpy" in name] == pins


@pytest.mark.parametrize(("version", "bazel"), [("1.14.0", "0.24.1"), ("1.15.0rc2", "0.26.1")])
def test_a_line_with_no_bazelversion_gets_one(recipe, version, bazel):
    texts = {name: text for name, text in SCRIPT.items() if name != ".bazelversion"}
    assert recipe(texts, version).variables["USE_BAZEL_VERSION"] == bazel
    assert "USE_BAZEL_VERSION" not in recipe(SCRIPT, version).variables


def test_labelling_twice_leaves_one_label(tmp_path):
    text = "_VERSION = '2.4.0-rc1'\r\nversion = _VERSION.replace('-', '')\r\n"
    tree = outline(tmp_path, {SETUP: text}, "2.4.0rc1").tree
    for label in ("det.1", "det.2.src", "det.2.src"):
        label_setup_py(tree, label)
    assert (tree / SETUP).read_bytes().decode() == text.replace("rc1", "rc1+det.2.src")


def test_a_computed_version_is_refused(tmp_path):
    tree = outline(tmp_path, {SETUP: "_VERSION = read_version()\n"}, "2.3.4").tree
    with pytest.raises(InputError, match="does not set _VERSION"):
        label_setup_py(tree, "det.1")


def test_the_variables_that_can_change_a_wheel_are_told_from_the_rest():
    settings = dict.fromkeys(["TF_NEED_CUDA", "CC_OPT_FLAGS", "HERMETIC_CUDA_VERSION", "CC"], "1")
    assert settings_in({**settings, "TF_NEED_ROCM": "", "OLDPWD": "/"}) == settings
