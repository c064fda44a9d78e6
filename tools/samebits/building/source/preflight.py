"""Finds in seconds what would stop a build after hours, and reports all of it at once."""

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from samebits.base import progress
from samebits.base.errors import ToolError
from samebits.building.source.host import Host
from samebits.building.source.order import Order
from samebits.building.source.recipe import Recipe
from samebits.building.source.traits import read

# An estimate: a checkout has 0.2 to 0.5 GiB, and its build leaves tens.
_OUTPUT_PER_SOURCE_BYTE = 100
_ROOM_FOR_THE_WHEEL = 2 << 30

_FIRST_GLIBC_WITH_GETTID = Version("2.30")


@dataclass(frozen=True)
class _Facts:
    order: Order
    recipe: Recipe
    host: Host
    output_base: Path


def check(order: Order, recipe: Recipe, host: Host, output_base: Path) -> None:
    facts = _Facts(order, recipe, host, output_base)
    checks = (_gcc, _gettid, _ptx, _python, _bazel, _patchelf, _spaces, _disk)
    problems = [*host.failures, *(problem for find in checks for problem in find(facts))]
    if problems:
        items = ("- " + problem.replace("\n", "\n  ") for problem in problems)
        raise ToolError(
            "\n".join([f"TensorFlow {order.release.version} cannot be built here:", *items])
        )

    released_for = order.release.row.cuda
    if host.toolkit and host.toolkit.version.major != released_for:
        progress.warn(
            f"TensorFlow {order.release.version} was released for CUDA {released_for}, and may "
            f"not compile with {host.toolkit.version}. To use another, set TF_CUDA_PATHS."
        )


def _gcc(facts: _Facts) -> Iterator[str]:
    toolkit, compiler = facts.host.toolkit, facts.host.compiler
    if toolkit and compiler and not toolkit.takes(compiler):
        yield (
            f"CUDA {toolkit.version} needs GCC {toolkit.newest_gcc} or older, "
            f"and {compiler.path} is GCC {compiler.gcc}.\n"
            f"Install gcc-{toolkit.newest_gcc} with its g++, or set GCC_HOST_COMPILER_PATH."
        )


def _gettid(facts: _Facts) -> Iterator[str]:
    glibc = facts.host.compiler and facts.host.compiler.glibc
    if (
        glibc
        and glibc >= _FIRST_GLIBC_WITH_GETTID
        and facts.order.release.row.grpc_defines_gettid
        # Unless a fork patches gRPC, or the user supplies another.
        and "gettid" not in read(facts.order.tree, "tensorflow/workspace.bzl")
        and "grpc" not in facts.recipe.variables.get("TF_SYSTEM_LIBS", "")
        and not any("override_repository=grpc=" in flag for flag in facts.recipe.flags)
    ):
        yield (
            f"This version's gRPC defines gettid, which clashes with glibc {glibc}.\n"
            f"Build where glibc is older than {_FIRST_GLIBC_WITH_GETTID}, as in Ubuntu 18.04, or "
            "give Bazel a fixed gRPC with --override_repository=grpc=DIR."
        )


def _ptx(facts: _Facts) -> Iterator[str]:
    capabilities = facts.recipe.capabilities
    if facts.recipe.cuda and capabilities and not re.search(r"compute|\d\.\d", capabilities):
        yield (
            f"The compute capabilities {capabilities} embed no PTX, which the lint and the "
            "simulated GPU read.\nWrite the newest one as compute_XY."
        )


def _python(facts: _Facts) -> Iterator[str]:
    known = facts.recipe.traits.hermetic_pythons
    if known and facts.order.python_version not in known:
        yield (
            f"This checkout has no requirements lock for Python {facts.order.python_version}.\n"
            f"With --python, choose one of {', '.join(known)}."
        )


def _bazel(facts: _Facts) -> Iterator[str]:
    if not (facts.recipe.traits.has_bazel_version or "USE_BAZEL_VERSION" in facts.recipe.variables):
        yield "This checkout has no .bazelversion.\nSet USE_BAZEL_VERSION to the Bazel to use."


def _patchelf(facts: _Facts) -> Iterator[str]:
    search = facts.recipe.variables.get("PATH")
    if facts.recipe.traits.needs_patchelf and not shutil.which("patchelf", path=search):
        yield "The last step of packaging needs patchelf.\nInstall it."


def _spaces(facts: _Facts) -> Iterator[str]:
    if re.search(r"\s", f"{facts.order.tree}{facts.output_base}"):
        yield (
            "TensorFlow's build scripts break on the space in the cache's path.\n"
            "Set SAMEBITS_CACHE to a path with no spaces."
        )


def _disk(facts: _Facts) -> Iterator[str]:
    need = _ROOM_FOR_THE_WHEEL + _OUTPUT_PER_SOURCE_BYTE * _size(facts.order.tree)
    free = shutil.disk_usage(facts.output_base.parent).free
    if free < need:  # Only then, since measuring an earlier build's output is slow.
        need = max(need - _size(facts.output_base), _ROOM_FOR_THE_WHEEL)
    if free < need:
        yield (
            f"The build needs about {need >> 30} GiB more, and the cache's disk has {free >> 30}.\n"
            "Run `samebits cache prune`, or set SAMEBITS_CACHE to a folder on a larger disk."
        )


def _size(folder: Path) -> int:
    """Follows no links, such as Bazel's from the checkout to its output."""
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sum(os.lstat(path).st_size for path in paths)
