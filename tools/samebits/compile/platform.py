"""Checks that a library asks no more of a machine than its wheel's platform tag promises."""

from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection
from packaging.version import Version

from samebits.errors import InputError, ToolError

# The newest symbol versions that each tag allows: PEP 599, and auditwheel's policy for PEP 600.
_NEWEST = {
    "manylinux2014_x86_64": {
        "GLIBC": "2.17",
        "GLIBCXX": "3.4.19",
        "CXXABI": "1.3.7",
        "GCC": "4.8.0",
    },
    "manylinux_2_27_x86_64": {
        "GLIBC": "2.27",
        "GLIBCXX": "3.4.24",
        "CXXABI": "1.3.11",
        "GCC": "7.0.0",
    },
}


def needed_versions(library: Path) -> set[str]:
    with library.open("rb") as file:
        return {
            version.name
            for section in ELFFile(file).iter_sections()
            if isinstance(section, GNUVerNeedSection)
            for _, versions in section.iter_versions()
            for version in versions
        }


def require_within(platform: str, needed: set[str]) -> None:
    if platform not in _NEWEST:
        raise InputError(f"Unknown platform {platform}.", f"Known: {', '.join(_NEWEST)}.")
    newest = _NEWEST[platform]
    beyond = [
        f"{family}_{version}"
        for family, _, version in (name.rpartition("_") for name in sorted(needed))
        if family in newest and Version(version) > Version(newest[family])
    ]
    if beyond:
        raise ToolError(
            f"The kernels need {', '.join(beyond)}, which {platform} does not promise.",
            "Avoid the calls that need them: `objdump -T` on the library lists them.",
        )
