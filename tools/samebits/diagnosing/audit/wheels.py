"""Finds a wheel's GPU kernels that have float atomics, and its errors about determinism."""

import ast
import mmap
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
_HAS_FLOATS = re.compile(r"^_Z|\b(half|__half|bfloat16|float|double)\b")
_REFUSAL = re.compile(
    r"(?=.*\b(not|cannot|must|requires?)\b)"
    r".*(\b[Dd]eterminism\b|eterministic (\w+ )?implementation|executed is not deterministic)"
)
_LONGEST_MESSAGE = 500


@dataclass(frozen=True)
class Family:
    name: str  # Of its template.
    kernels: int
    atomics: tuple[str, ...]


def scan(wheel: Path, compilers: Path, scratch: Path) -> tuple[list[Family], list[str]]:
    atomics: set[tuple[str, str]] = set()
    with zipfile.ZipFile(wheel) as archive:
        texts = set(_raised_in_python(archive))
        for library in _libraries(archive, scratch):
            texts.update(_strings_about_determinism(library))
            if _has_device_code(library):
                with progress.step(f"Reading the PTX in {library.name}"):
                    atomics.update(_atomics(library, compilers, scratch))
    return _families(atomics, compilers, scratch), sorted(filter(_REFUSAL.match, texts))


def _families(found: set[tuple[str, str]], compilers: Path, scratch: Path) -> list[Family]:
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
    if signature.startswith("_ZN"):  # Too new for c++filt. Each part begins with its length.
        name, rest = signature, signature[3:]
        while length := re.match(r"\d+", rest):
            end = length.end() + int(length[0])
            name, rest = rest[length.end() : end], rest[end:]
        return name
    head = re.split(r"[<(]", signature.replace("(anonymous namespace)", ""), maxsplit=1)[0]
    return re.split(r"::| ", head)[-1]


def _libraries(archive: zipfile.ZipFile, scratch: Path) -> Iterator[Path]:
    """One at a time, since they are large. Our own is linted by its build."""
    for member in archive.infolist():
        if (
            _LIBRARY.fullmatch(member.filename)
            and member.file_size
            and "_samebits" not in member.filename
        ):
            path = scratch / os.path.basename(member.filename)
            with archive.open(member) as source, path.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            yield path
            path.unlink()


def _has_device_code(library: Path) -> bool:
    with library.open("rb") as file:
        try:
            return bool(ELFFile(file).has_section(".nv_fatbin"))
        except ELFError:
            return False


def _strings_about_determinism(library: Path) -> Iterator[str]:
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        for found in re.finditer(b"eterminis", data):
            text = data[data.rfind(b"\0", 0, found.start()) + 1 : data.find(b"\0", found.end())]
            if len(text) <= _LONGEST_MESSAGE:
                yield text.decode(errors="replace").strip()


def _raised_in_python(archive: zipfile.ZipFile) -> Iterator[str]:
    for name in archive.namelist():
        if name.endswith(".py") and b"op_determinism_enabled()" in (text := archive.read(name)):
            for node in ast.walk(ast.parse(text)):
                if isinstance(node, ast.Raise):
                    parts = (one.value for one in ast.walk(node) if isinstance(one, ast.Constant))
                    yield "".join(part for part in parts if isinstance(part, str))


def _atomics(library: Path, compilers: Path, scratch: Path) -> Iterator[tuple[str, str]]:
    command = [str(compilers / "bin/cuobjdump"), "--dump-ptx", str(library)]
    if process.capture(command, os.environ, scratch / "ptx", scratch / "log").returncode:
        said = " ".join(process.tail(scratch / "log", 2))
        raise ToolError(f"Could not read the PTX in {library.name}: {said}")
    kernel = ""
    with (scratch / "ptx").open("rb") as ptx:
        for line in ptx:
            if line[:1] == b"." and (start := _KERNEL.match(line)):
                kernel = start[1].decode()
            elif (b"atom." in line or b"red." in line) and (atomic := _ATOMIC.search(line)):
                yield kernel, "compare-and-swap" if atomic[1] else "add"
