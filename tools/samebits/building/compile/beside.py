"""Compiles a few of a checkout's files with an official wheel's headers, and not with Bazel."""

import os
import re
import shutil
import zipfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from samebits.base import files, process, progress
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.lock import read_lock
from samebits.building.apply.plan import Reader
from samebits.model.release.layout import Layout
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import Release

T = TypeVar("T")

_TRIPLE = "x86_64-conda-linux-gnu"
_CUDA_HEADERS = "include/third_party/gpus/cuda/include"
_INCLUDE = re.compile(r'(?m)^#include "(tensorflow/[^"]+)"')
_FLAGS = ("-DNDEBUG", "-DGOOGLE_CUDA=1", "-DEIGEN_MAX_ALIGN_BYTES=64", "-DEIGEN_AVOID_STL_ARRAY")
_AS_UPSTREAM = ("-Werror=unused-result", "-Werror=switch", "-Wno-deprecated-declarations")
# No wheel has these. The kernels' files want only cuDNN's version, and clang only the name.
_STAND_INS = {
    "include/third_party/gpus/cudnn/cudnn.h": "#define CUDNN_VERSION 90000\n",
    "cuda/include/curand_mtgp32_kernel.h": "",
}


@dataclass(frozen=True)
class Compiler:
    cache: Cache
    release: Release
    stock: Stock
    compilers: Path
    clang: Path | None
    root: Path  # Holds the wheel's `include`, and a toolkit in `cuda`.

    @classmethod
    def of(
        cls, project: Project, cache: Cache, release: Release, has_cuda: bool = False
    ) -> "Compiler":
        """nvcc cannot read a recent Abseil, so device code takes clang."""
        stock, compilers = Stock.pinned(project, release), _install(project, cache, "compilers")
        clang = (
            _install(project, cache, "clang") if has_cuda or release.compiler == "clang" else None
        )

        def fill(folder: Path) -> None:
            with progress.step(f"Unpacking the headers of {stock.filename}"):
                _unpack(stock_wheel(stock, cache), folder)
                _lay_out_toolkit(compilers, folder)

        root = cache.entry("toolchains", f"headers-{stock.key}-{compilers.name}", fill)
        return cls(cache, release, stock, compilers, clang, root)

    def lay_out(self, folder: Path, texts: Mapping[str, str], read: Reader) -> None:
        """Writes those files, and the checkout's headers that they need and the wheel lacks."""
        found, pending = dict(texts), list(texts.values())
        while pending:
            for path in _INCLUDE.findall(pending.pop()):
                is_known = path in found or (self.root / "include" / path).exists()
                if not is_known and (text := read(path)) is not None:
                    found[path] = text
                    pending.append(text)
        files.write_all(folder, found)

    def run(self, folder: Path, path: str, *options: str | Path) -> None:
        include, cuda = self.root / "include", self.root / "cuda"
        command = [*self._driver(), *self.release.cxx_flags, *_FLAGS, *_AS_UPSTREAM, "-fPIC"]
        command += [f"-iquote{folder}", f"-isystem{include}", f"-isystem{cuda}/include"]
        if path.endswith(".cu.cc"):
            command += ["-xcuda", f"--cuda-path={cuda}", "--cuda-gpu-arch=sm_70"]
            command += ["--cuda-include-ptx=sm_70", "-fgpu-flush-denormals-to-zero"]
        if "/mkl/" in path:
            command.append("-DINTEL_MKL")
        log = self.cache.log(f"compile-{os.path.basename(path)}")
        process.run(
            [*command, *options, path], cwd=folder, log=log, failure=f"{path} does not compile."
        )

    def link(self, objects: Iterable[Path], library: Path) -> None:
        """What it needs of TensorFlow is found once it is loaded."""
        command = [*self._driver(), "-shared", "-Wl,-Bsymbolic", "-o", library, *objects]
        process.run(command, log=self.cache.log("link"), failure=f"Could not link {library.name}.")

    def _driver(self) -> list[str | Path]:
        if not self.clang:
            return [self.compilers / f"bin/{_TRIPLE}-g++"]
        return [
            *(self.clang / "bin/clang++", "--no-default-config", "-Qunused-arguments"),
            *(f"--target={_TRIPLE}", f"--gcc-toolchain={self.compilers}"),
            f"--sysroot={self.compilers}/{_TRIPLE}/sysroot",
        ]


def units(changed: Collection[str], read: Reader) -> list[str]:
    """The source files among them, and the op's own for a header or a device file."""
    named = {re.sub(r"(\.h|(_gpu)?\.cu\.cc)$", ".cc", path) for path in changed}
    found = {*changed, *(path for path in named if read(path) is not None)}
    return sorted(path for path in found if path.endswith(".cc"))


def on_every_core(work: Callable[[str], T], paths: Sequence[str]) -> list[T]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, paths))


def _install(project: Project, cache: Cache, name: str) -> Path:
    return conda.install(read_lock(project, name), cache)


def _unpack(wheel: Path, folder: Path) -> None:
    layout = Layout.of(wheel)
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            if (path := layout.path(member.filename) or "").startswith("tensorflow/include/"):
                member.filename = path.removeprefix("tensorflow/")
                archive.extract(member, folder)


def _lay_out_toolkit(compilers: Path, folder: Path) -> None:
    """As NVIDIA's installer does, for clang. The wheel adds the libraries' headers."""
    files.write_all(folder, _STAND_INS)
    headers = folder / "cuda/include"
    for source in (folder / _CUDA_HEADERS).glob("cu[bfs][lfop]*.h"):
        shutil.copy(source, headers)
    for source in (compilers / "targets/x86_64-linux/include").iterdir():
        (headers / source.name).unlink(missing_ok=True)
        (headers / source.name).symlink_to(source)
    files.remove(folder / _CUDA_HEADERS)
    (folder / _CUDA_HEADERS).parent.mkdir(parents=True, exist_ok=True)
    (folder / _CUDA_HEADERS).symlink_to("../../../../cuda/include")
    (folder / "cuda/bin").mkdir()
    for name in ("bin/ptxas", "bin/fatbinary", "nvvm"):
        (folder / "cuda" / name).symlink_to(compilers / name)
    (folder / "cuda/lib64").symlink_to(compilers / "targets/x86_64-linux/lib")
