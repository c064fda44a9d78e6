"""Which devices this machine has. A simulated one is never taken for a real one."""

import json
import platform
import re
import sys
from pathlib import Path

from samebits import process
from samebits.cache import Cache

# In a process of its own, which a broken driver cannot take us down with.
_ASK_DRIVER = """
import ctypes, json
names = []
try:
    cuda = ctypes.CDLL("libcuda.so.1")
except OSError:
    cuda = None
if cuda and not hasattr(cuda, "samebits_simulator_seed") and cuda.cuInit(0) == 0:
    device, name = ctypes.c_int(), ctypes.create_string_buffer(256)
    while cuda.cuDeviceGet(ctypes.byref(device), len(names)) == 0:
        cuda.cuDeviceGetName(name, len(name), device)
        names.append(name.value.decode())
print(json.dumps(names))
"""


def real_gpus(cache: Cache) -> list[str]:
    output = process.run(
        [sys.executable, "-I", "-c", _ASK_DRIVER],
        log=cache.log("gpus"),
        failure="The NVIDIA driver could not be asked for its GPUs.",
        remedy="To do without them, set CUDA_VISIBLE_DEVICES=-1.",
    )
    return list(json.loads(output.splitlines()[-1]))


def cpu_name() -> str:
    found = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else platform.machine()
