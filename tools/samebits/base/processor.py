"""This machine's CPU."""

import platform
import re
from pathlib import Path

_INSTRUCTION_SETS = {
    "sse2": set(),
    "avx2": {"avx2"},
    "avx512": {"avx512vl", "avx512bw", "avx512dq"},
}


def name() -> str:
    return f"{_about('model name') or platform.machine()}, {instruction_sets()[-1]}"


def instruction_sets() -> list[str]:
    """Those of our CPU kernels that it has, from the narrowest."""
    flags = set(_about("flags").split())
    return [name for name, needs in _INSTRUCTION_SETS.items() if needs <= flags]


def _about(key: str) -> str:
    found = re.search(rf"^{key}\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else ""
