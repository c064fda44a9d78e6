"""Chooses a wheel's platform tag, and checks that our library asks no more than it can count on."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection, GNUVerSymSection
from packaging.version import Version

from samebits.base.errors import ToolError

# The newest symbol versions that a tag allows, by its glibc 2.N: PEP 599, and auditwheel's policy.
_NEWEST = {
    17: {
        "GLIBC": "2.17",
        "GLIBCXX": "3.4.19",
        "CXXABI": "1.3.7",
        "GCC": "4.8.0",
    },
    27: {
        "GLIBC": "2.27",
        "GLIBCXX": "3.4.24",
        "CXXABI": "1.3.11",
        "GCC": "7.0.0",
    },
}
_NAMED = {"manylinux1": 5, "manylinux2010": 12, "manylinux2014": 17}
# A name in namespace std. libc++'s are in std::__1, and only TensorFlow has those.
_LIBSTDCXX = re.compile(r"_Z(T[ISV])?(NK?)?S(?!t3__1)[tabsiod]")


def raised_tag(platforms: Sequence[str]) -> str | None:
    """The tag that must replace a stock wheel's, if those are older than our toolchain can meet."""
    glibc = _glibc(platforms)
    return "manylinux2014_x86_64" if glibc is not None and glibc < min(_NEWEST) else None


def needed_versions(library: Path) -> set[str]:
    with library.open("rb") as file:
        return {
            version.name
            for section in ELFFile(file).iter_sections()
            if isinstance(section, GNUVerNeedSection)
            for _, versions in section.iter_versions()
            for version in versions
        }


def require_within(platforms: Sequence[str], needed: set[str]) -> None:
    glibc = _glibc(platforms)
    if glibc is None:
        return
    newest = _NEWEST[max(known for known in _NEWEST if known <= glibc)]
    beyond = [
        f"{family}_{version}"
        for family, _, version in (name.rpartition("_") for name in sorted(needed))
        if family in newest and Version(version) > Version(newest[family])
    ]
    if beyond:
        raise ToolError(
            f"The kernels need {', '.join(beyond)}, which {platforms[0]} does not allow.",
            "Avoid the functions that need those versions. `objdump -T` on the library lists them.",
        )


def taken_from_tensorflow(library: Path) -> list[str]:
    """The symbols that the linker bound to TensorFlow's own library."""
    with library.open("rb") as file:
        sections = {type(section): section for section in ELFFile(file).iter_sections()}
        needs, symbols = sections[GNUVerNeedSection], sections[GNUVerSymSection]
        assert isinstance(needs, GNUVerNeedSection)
        assert isinstance(symbols, GNUVerSymSection)
        numbers = [
            version["vna_other"]
            for need, versions in needs.iter_versions()
            for version in versions
            if "tensorflow" in str(need.name)
        ]
        return [symbol.name for symbol in symbols.iter_symbols() if symbol["ndx"] in numbers]


def require_own_standard_library(taken: Iterable[str]) -> None:
    if borrowed := sorted(filter(_LIBSTDCXX.match, taken)):
        raise ToolError(
            f"The kernels take {borrowed[0]} from TensorFlow's library, by accident. "
            "Another build of the same release, such as tensorflow-cpu, may lack it.",
            "Avoid that function, or define it as manylinux.cc does.",
        )


def _glibc(platforms: Sequence[str]) -> int | None:
    """The oldest that the tags promise to run on. A plain linux tag promises nothing."""
    found = (re.match(r"manylinux(?:_2_(\d+)|1|2010|2014)", tag) for tag in platforms)
    return min((int(one[1] or _NAMED[one[0]]) for one in found if one), default=None)
