"""Finds the GPU kernels of a wheel whose PTX has float atomics."""

import os
import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from samebits.base import process, progress
from samebits.base.errors import ToolError

_LIBRARY = re.compile(r".*\.so(\.\d+)*")
_KERNEL = re.compile(rb"(?:\.\w+\s+)*\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)")
_ATOMIC = re.compile(rb"\b(?:atom|red)\.[\w.:]*?(?:(cas)|add\.(?:noftz\.)?b?f(?:16|32|64))")
# Narrow and complex sums, and every product, are loops of compare-and-swap.
_HAS_FLOATS = re.compile(r"\b(half|__half|bfloat16|float|double)\b")


@dataclass(frozen=True)
class Family:
    name: str  # Of its template.
    kernels: int
    atomics: tuple[str, ...]


def families(wheel: Path, compilers: Path, scratch: Path) -> list[Family]:
    found: set[tuple[str, str]] = set()
    for library in _device_libraries(wheel, scratch):
        with progress.step(f"Reading the PTX in {library.name}"):
            found.update(_atomics(library, compilers, scratch))
    names = sorted({name for name, _ in found})
    (scratch / "names").write_text("\n".join(["--", *names]))
    demangle = [f"{compilers}/bin/x86_64-conda-linux-gnu-c++filt", f"@{scratch / 'names'}"]
    listing = process.run(demangle, log=scratch / "log", failure="c++filt failed.") if names else ""
    plain = dict(zip(names, listing.splitlines(), strict=True))

    members = defaultdict(list)
    for name, atomic in found:
        if atomic == "add" or _HAS_FLOATS.search(plain[name]):
            members[family_of(plain[name])].append((name, atomic))
    return [
        Family(family, len({name for name, _ in own}), tuple(sorted({kind for _, kind in own})))
        for family, own in sorted(members.items())
    ]


def family_of(signature: str) -> str:
    """A C++ function's own name."""
    head = re.split(r"[<(]", signature.replace("(anonymous namespace)", ""), maxsplit=1)[0]
    return re.split(r"::| ", head)[-1]


def _device_libraries(wheel: Path, scratch: Path) -> Iterator[Path]:
    """One at a time, since they are large."""
    with zipfile.ZipFile(wheel) as archive:
        for member in filter(_LIBRARY.fullmatch, archive.namelist()):
            path = scratch / os.path.basename(member)
            with archive.open(member) as source, path.open("w+b") as copy:
                shutil.copyfileobj(source, copy)
                try:
                    has_device_code = ELFFile(copy).has_section(".nv_fatbin")
                except ELFError:
                    has_device_code = False
            if has_device_code:
                yield path
            path.unlink()


def _atomics(library: Path, compilers: Path, scratch: Path) -> Iterator[tuple[str, str]]:
    command = [str(compilers / "bin/cuobjdump"), "--dump-ptx", str(library)]
    if process.capture(command, os.environ, scratch / "ptx", scratch / "log") != 0:
        said = " ".join(process.tail(scratch / "log", 2))
        raise ToolError(f"Could not read the PTX in {library.name}: {said}")
    kernel = ""
    with (scratch / "ptx").open("rb") as ptx:
        for line in ptx:
            if line[:1] == b"." and (start := _KERNEL.match(line)):
                kernel = start[1].decode()
            elif (b"atom." in line or b"red." in line) and (atomic := _ATOMIC.search(line)):
                yield kernel, "compare-and-swap" if atomic[1] else "add"
