"""Decides the variables, flags and target of a build. The user's own win over these."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from samebits.base.errors import InputError
from samebits.building.source.host import (
    CLANG_VARIABLE,
    GCC_VARIABLE,
    Host,
    wants_clang,
    wants_cuda,
)
from samebits.building.source.order import Order
from samebits.building.source.traits import PIP_PACKAGE, Traits

# What the build's own Python needs for every release. The release table has the rest.
_PACKAGES = ("packaging", "requests", "setuptools<70", "six", "wheel<0.45")

# By CUDA's version. Machine code also serves the later GPUs of its major version.
_CAPABILITIES = {
    "<11.0": ("60", "70"),
    ">=11.0,<11.8": ("60", "70", "80"),
    ">=11.8,<13": ("60", "70", "80", "90"),
    ">=13": ("75", "80", "90"),
}

# What ./configure would ask in one release or another.
_ANSWERS = {
    "TF_CONFIGURE_IOS": "0",
    "TF_DOWNLOAD_CLANG": "0",
    "TF_ENABLE_XLA": "1",
    "TF_NEED_CLANG": "0",
    "TF_NEED_MPI": "0",
    "TF_NEED_OPENCL_SYCL": "0",
    "TF_NEED_ROCM": "0",
    "TF_NEED_TENSORRT": "0",
    "TF_SET_ANDROID_WORKSPACE": "0",
    "USE_DEFAULT_PYTHON_LIB_PATH": "1",
}

# As the official wheels. The default of old releases is -march=native.
_OPTIMIZATION = "-mavx"

# A .bazelrc outranks the environment, so these go on the command line, which outranks both.
_REPOSITORY_VARIABLE = re.compile(
    r"(HERMETIC|ML_WHEEL)_\w+|LOCAL_\w+_PATH|WHEEL_NAME|CLANG_CUDA_COMPILER_PATH|TF_PYTHON_VERSION"
)

# All that ./configure, Bazel or the packaging may read.
_SETTING = re.compile(r"(TF|CC|CXX|GCC|CLANG|CUDA|CUDNN|NCCL|BAZEL|USE_BAZEL)(_\w+)?")

# GCC 11's headers stopped including <limits> for the Abseil and ruy of old releases.
_FIRST_GCC_WITHOUT_LIMITS = 11
_INCLUDE_LIMITS = ("--cxxopt=-includelimits", "--host_cxxopt=-includelimits")


@dataclass(frozen=True)
class Recipe:
    traits: Traits
    cuda: bool
    # The whole environment, but for what names folders in the cache.
    variables: Mapping[str, str]
    flags: tuple[str, ...]
    packages: tuple[str, ...]

    @property
    def target(self) -> str:
        return f"//{PIP_PACKAGE}:{'build_pip_package' if self.traits.packs_by_script else 'wheel'}"

    @property
    def capabilities(self) -> str:
        return self.variables.get(_capabilities_variable(self.traits), "")


def recipe_for(order: Order, traits: Traits, host: Host, user: Mapping[str, str]) -> Recipe:
    cuda = wants_cuda(user)
    variables = {
        **_defaults(order, traits, host, user),
        # ./configure takes an empty variable as a reason to prompt.
        **{name: value for name, value in user.items() if value},
        # The order's Python is the user's choice too, and the wheel is validated on it.
        "HERMETIC_PYTHON_VERSION": order.python_version,
        "TF_PYTHON_VERSION": order.python_version,
    }

    flags = []
    if not traits.needs_configure:
        if cuda:
            compiler = "cuda_clang" if wants_clang(traits, user) else "cuda_nvcc"
            configs = [compiler if compiler in traits.configs else "cuda", "cuda_wheel"]
            flags += [f"--config={name}" for name in configs if name in traits.configs]
        names = sorted(filter(_REPOSITORY_VARIABLE.fullmatch, variables))
        flags += [f"--repo_env={name}={variables[name]}" for name in names]
    # Not --config=opt, which on old releases also builds the tools with -march=native.
    flags += [f"--copt={option}" for option in variables["CC_OPT_FLAGS"].split()]
    if host.compiler and (host.compiler.gcc or 0) >= _FIRST_GCC_WITHOUT_LIMITS:
        flags += _INCLUDE_LIMITS

    packages = sorted([*_PACKAGES, *order.release.row.build_packages])
    return Recipe(traits, cuda, variables, (*flags, *order.flags.build), tuple(packages))


def settings_in(user: Mapping[str, str]) -> dict[str, str]:
    """The user's variables that can change the wheel."""
    names = (n for n in sorted(user) if _SETTING.fullmatch(n) or _REPOSITORY_VARIABLE.fullmatch(n))
    return {name: user[name] for name in names if user[name]}


def label_setup_py(tree: Path, label: str) -> None:
    """Replaces any earlier label, and leaves the file alone if it already has this one."""
    path = tree / PIP_PACKAGE / "setup.py"
    text = path.read_bytes() if path.is_file() else b""
    labelled, count = re.subn(
        rb"""(?m)^(_VERSION = ['"][^+'"]+)[^'"]*""", rb"\g<1>+" + label.encode(), text
    )
    if count != 1:
        raise InputError(
            f"This checkout's {PIP_PACKAGE}/setup.py does not set _VERSION to one plain string.",
            "So samebits cannot add +det to the wheel's version. Try a release tag.",
        )
    if labelled != text:
        path.write_bytes(labelled)


def _defaults(order: Order, traits: Traits, host: Host, user: Mapping[str, str]) -> dict[str, str]:
    defaults = {"CC_OPT_FLAGS": _OPTIMIZATION, "WHEEL_NAME": "tensorflow"}
    clang = wants_clang(traits, user)
    if traits.needs_configure:
        defaults |= _ANSWERS | {"TF_NEED_CUDA": "1", "TF_CUDA_CLANG": str(int(clang))}
    if traits.bazel_names_wheel:
        # Any other type of wheel drops the suffix, and says nothing.
        defaults |= {"ML_WHEEL_TYPE": "release", "ML_WHEEL_VERSION_SUFFIX": f"+{order.label}"}
    if not traits.has_bazel_version and order.release.row.bazel:
        defaults["USE_BAZEL_VERSION"] = order.release.row.bazel
    if host.compiler:
        defaults[GCC_VARIABLE if host.compiler.gcc else CLANG_VARIABLE] = str(host.compiler.path)
    if capabilities := _capabilities(traits, host, user):
        defaults[_capabilities_variable(traits)] = capabilities
    return defaults


def _capabilities_variable(traits: Traits) -> str:
    return f"{'TF' if traits.needs_configure else 'HERMETIC'}_CUDA_COMPUTE_CAPABILITIES"


def _capabilities(traits: Traits, host: Host, user: Mapping[str, str]) -> str | None:
    """Both 7.0 and compute_70 embed PTX, but old releases know only the first spelling."""
    if chosen := user.get("TF_CUDA_COMPUTE_CAPABILITIES"):
        return chosen
    if traits.hermetic_cuda:
        cuda = user.get("HERMETIC_CUDA_VERSION") or traits.hermetic_cuda
        try:
            *older, newest = _supported_by(Version(cuda))
        except InvalidVersion:
            raise InputError(f"HERMETIC_CUDA_VERSION={cuda[:80]} is not a version.") from None
        return ",".join([*(f"sm_{number}" for number in older), f"compute_{newest}"])
    if host.toolkit:
        numbers = _supported_by(host.toolkit.version)
        return ",".join(f"{number[:-1]}.{number[-1]}" for number in numbers)
    return None


def _supported_by(cuda: Version) -> tuple[str, ...]:
    return next(
        row for span, row in _CAPABILITIES.items() if cuda.base_version in SpecifierSet(span)
    )
