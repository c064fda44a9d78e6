"""Reads from a checkout how it is built.

Upstream changed its packaging, its CUDA, its Python and its compiler at different times, and a
fork or a commit between releases can mix them. So each is read by itself, and none from a version.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from samebits.base.errors import InputError

PIP_PACKAGE = "tensorflow/tools/pip_package"


@dataclass(frozen=True)
class Traits:
    # Bazel builds a script, which then packs the wheel. Later it builds the wheel itself.
    packs_by_script: bool
    # Bazel names the wheel, from ML_WHEEL_* variables. Before, setup.py did.
    bazel_names_wheel: bool
    # The CUDA that Bazel downloads. Where there is none, ./configure finds the machine's.
    hermetic_cuda: str | None
    hermetic_compiler: bool
    # The Pythons that Bazel can download. Where there are none, it uses ours.
    hermetic_pythons: tuple[str, ...]
    configs: frozenset[str]
    needs_patchelf: bool
    has_bazel_version: bool

    @classmethod
    def of(cls, tree: Path) -> "Traits":
        targets = re.findall(r'\bname\s*=\s*"(\w+)"', read(tree, f"{PIP_PACKAGE}/BUILD"))
        if not {"build_pip_package", "wheel"}.intersection(targets):
            raise InputError(
                f"This checkout's {PIP_PACKAGE}/BUILD has neither :build_pip_package nor :wheel.",
                "samebits needs one of those targets to build the wheel. Try a release tag.",
            )
        bazelrc = re.sub(r"(?m)^\s*#.*", "", read(tree, ".bazelrc"))
        cuda = re.search(r'HERMETIC_CUDA_VERSION="?([\d.]+)', bazelrc)
        locks = (path.stem for path in sorted(tree.glob("requirements_lock_3_*.txt")))
        return cls(
            packs_by_script="wheel" not in targets,
            bazel_names_wheel="declare_file" in read(tree, f"{PIP_PACKAGE}/utils/tf_wheel.bzl")
            or "WHEEL_VERSION_SUFFIX" in read(tree, "tensorflow/tf_version.bzl"),
            hermetic_cuda=cuda[1] if cuda else None,
            hermetic_compiler="USE_HERMETIC_CC_TOOLCHAIN" in bazelrc,
            hermetic_pythons=tuple(
                lock.removeprefix("requirements_lock_").replace("_", ".") for lock in locks
            ),
            configs=frozenset(re.findall(r"(?m)^(?:build|common):(\S+)", bazelrc)),
            needs_patchelf="patchelf" in read(tree, f"{PIP_PACKAGE}/build_pip_package.*"),
            has_bazel_version=(tree / ".bazelversion").is_file(),
        )

    @property
    def needs_configure(self) -> bool:
        return self.hermetic_cuda is None


def read(tree: Path, pattern: str) -> str:
    """The text of every file that matches, which may be none."""
    return "\n".join(path.read_text(errors="replace") for path in sorted(tree.glob(pattern)))
