"""Measures an action."""

import ctypes
import re
import time
from pathlib import Path
from typing import Callable, List


def seconds(action: Callable[[], object], budget: float) -> float:
    """The best of three runs, or of as many as fit the budget."""
    times: List[float] = []
    while len(times) < 3 or sum(times) < budget:
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return min(times)


def peak_bytes(action: Callable[[], object]) -> int:
    """How far resident memory rises in one run."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the last peak.
    before = _peak()
    action()
    return _peak() - before


def simulated_counts(action: Callable[[], object]) -> List[int]:
    """Of one run, as the simulator's counts.h lists them."""
    cuda, counts = ctypes.CDLL("libcuda.so.1"), (ctypes.c_uint64 * 5)()
    cuda.samebits_simulator_start_counting()
    action()
    cuda.samebits_simulator_stop_counting(counts)
    return list(counts)


def _peak() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
