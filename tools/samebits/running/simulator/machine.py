"""Builds the stand-in driver, and gives a process the variables that put it under TensorFlow."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from samebits.base import digests, process, progress
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.lock import read_lock
from samebits.model.release.table import release_of
from samebits.running.simulator import terms
from samebits.running.simulator.translator import CXX, NATIVE, Translator

# A prime that no real GPU has, so that a grid that was sized by it can be told.
MULTIPROCESSORS = 61

# TensorFlow lists a GPU only if it can load all of its CUDA's libraries. The driver stands in.
_SONAMES = {
    "cudart": ["10.0", "10.1", "11.0", "12"],
    "cublas": ["10.0", "10", "11", "12"],
    "cublasLt": ["11", "12"],
    "cudnn": ["7", "8", "9"],
    "cufft": ["10.0", "10", "11"],
    "curand": ["10.0", "10"],
    "cusolver": ["10.0", "10", "11"],
    "cusparse": ["10.0", "10", "11", "12"],
    "nvidia-ml": ["1"],
}
_DRIVER = "libcuda.so.1"
_RECORDER = "recorder"  # A program puts this folder first on its path to have cuDNN's stand-in.

_POOLED = {"TF_FORCE_GPU_ALLOW_GROWTH": "true"}
_UNPOOLED = {"TF_GPU_ALLOCATOR": "cuda_malloc"}  # The pool would hide an overrun.


@dataclass(frozen=True)
class Simulator:
    project: Project
    libraries: Path
    translator: Translator

    @classmethod
    def install(cls, project: Project, cache: Cache) -> "Simulator":
        terms.require_allowed()
        lock = read_lock(project, "compilers")
        compilers = conda.install(lock, cache)
        sources = sorted([*NATIVE.rglob("*.*"), *NATIVE.parent.glob("*.py")])
        name = digests.of_value([lock.digest, *map(digests.of_file, sources)])[:12]
        folder = cache.entry("simulator", name, lambda to: _build(compilers, to, cache))
        return cls(project, folder / "lib", Translator(compilers, folder / "kernels"))

    def variables(
        self,
        seed: int,
        *,
        tensorflow: str | None = None,
        devices: int = 2,
        capability: int = 90,
        driver: int = 12080,
        trace: Path | None = None,
    ) -> dict[str, str]:
        """`capability` and `driver` are as CUDA numbers them: 9.0 is 90, and 12.8 is 12080."""
        row = release_of(self.project, Version(tensorflow)).row if tensorflow else None
        settings = {
            "SEED": seed,
            "DEVICES": devices,
            "CAPABILITY": capability,
            "DRIVER": driver,
            "MULTIPROCESSORS": MULTIPROCESSORS,
            "PYTHON": sys.executable,
            "COMPILERS": self.translator.compilers,
            "KERNELS": self.translator.cache,
            "RECORDER": self.libraries / _RECORDER,
            "TRACE": trace,
            "STATIC_RUNTIME": int(row is not None and row.static_cuda_runtime),
        }
        search = filter(None, [str(self.libraries), os.environ.get("LD_LIBRARY_PATH")])
        return {
            **{f"SAMEBITS_SIMULATOR_{k}": str(v) for k, v in settings.items() if v is not None},
            "LD_LIBRARY_PATH": os.pathsep.join(search),
            "CUDA_VISIBLE_DEVICES": ",".join(map(str, range(devices))),
            "TF_USE_CUDNN": "0",  # There is none. Old lines then pool with kernels of their own.
            **(_POOLED if row and row.needs_gpu_pool else _UNPOOLED),
        }


def _build(compilers: Path, folder: Path, cache: Cache) -> None:
    progress.say(terms.NOTICE)
    libraries = folder / "lib"
    (libraries / _RECORDER).mkdir(parents=True)

    def compile(library: Path, *arguments: str | Path) -> None:
        flags = ["-std=c++17", "-O2", "-Wall", "-Werror", "-fPIC", "-shared", "-o", str(library)]
        # TensorFlow exports stubs with the driver's names, and has a C++ runtime of its own.
        flags += ["-Wl,-Bsymbolic,--exclude-libs,ALL", "-static-libstdc++", "-static-libgcc"]
        process.run(
            [compilers / CXX, *flags, *arguments, "-ldl", "-lpthread"],
            log=cache.log("simulator"),
            failure="Could not build the simulator.",
        )

    with progress.step("Building the simulated GPU"):
        cuda = compilers / "targets/x86_64-linux/include"
        compile(libraries / _DRIVER, "-isystem", cuda, *NATIVE.glob("*.cc"))
        for major in (7, 8):
            source = NATIVE / _RECORDER / "cudnn.cc"
            compile(libraries / _RECORDER / f"libcudnn.so.{major}", f"-DMAJOR={major}", source)
    for name, versions in _SONAMES.items():
        for version in versions:
            (libraries / f"lib{name}.so.{version}").symlink_to(_DRIVER)
            if name.startswith("cublas"):
                (libraries / _RECORDER / f"lib{name}.so.{version}").symlink_to("libcudnn.so.7")
