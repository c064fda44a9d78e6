"""Which devices this machine has. A simulated one is never taken for a real one."""

import json
import os
import sys

from samebits.base import process
from samebits.base.cache import Cache

# In a process of its own, which a broken driver cannot take us down with.
_ASK_DRIVER = """
import ctypes, json
names = []
try:
    cuda = ctypes.CDLL("libcuda.so.1")
except OSError:
    cuda = None
NO_DEVICE, ONLY_A_STUB = 100, 34
code = cuda.cuInit(0) if cuda and not hasattr(cuda, "samebits_simulator_seed") else NO_DEVICE
if code not in (0, NO_DEVICE, ONLY_A_STUB):
    raise SystemExit(f"cuInit gave error {code}.")
if code == 0:
    device, name = ctypes.c_int(), ctypes.create_string_buffer(256)
    while cuda.cuDeviceGet(ctypes.byref(device), len(names)) == 0:
        cuda.cuDeviceGetName(name, len(name), device)
        names.append(name.value.decode())
print(json.dumps(names))
"""


def real_gpus(cache: Cache) -> list[str]:
    """A broken driver is an error: its GPU must not pass for absent."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return []
    output = process.run(
        [sys.executable, "-I", "-c", _ASK_DRIVER],
        log=cache.log("gpus"),
        failure="Could not list the GPUs: the NVIDIA driver failed.",
        remedy="To run without a real GPU, set CUDA_VISIBLE_DEVICES=-1.",
    )
    return list(json.loads(output.splitlines()[-1]))
