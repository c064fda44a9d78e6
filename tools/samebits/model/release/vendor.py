"""What a wheel that somebody else built may have different from the official one."""

import re
import zipfile
from pathlib import Path

from samebits.model.release.layout import Layout
from samebits.model.release.table import Release

_ABI = "-D_GLIBCXX_USE_CXX11_ABI="
_NO_CUDA = re.compile(rb"is_cuda_build\W+False")
# The name of a function that returns a string carries this tag under libstdc++'s newer ABI.
_NEW_ABI = b"DebugStringB5cxx11"


def has_cuda(wheel: Path) -> bool:
    with zipfile.ZipFile(wheel) as archive:
        info = Layout.of(wheel).member("tensorflow/python/platform/build_info.py")
        return not (info in archive.namelist() and _NO_CUDA.search(archive.read(info)))


def as_built(release: Release, wheel: Path) -> Release:
    with zipfile.ZipFile(wheel) as archive:
        abi = int(_NEW_ABI in archive.read(Layout.of(wheel).framework))
    flags = tuple(f"{_ABI}{abi}" if flag.startswith(_ABI) else flag for flag in release.cxx_flags)
    return release.model_copy(update={"cxx_flags": flags})
