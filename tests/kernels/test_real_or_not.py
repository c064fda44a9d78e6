"""What the matrix takes for a real GPU."""

import subprocess

import pytest

from samebits.base.errors import ToolError
from samebits.running.simulator.translator import CXX
from samebits.validating.matrix.devices import real_gpus

DRIVER = """
#include <cstdlib>
#include <cstring>
extern "C" int cuInit(int) { return atoi(getenv("CODE")); }
extern "C" int cuDeviceGet(int*, int ordinal) { return ordinal >= 2; }
extern "C" void cuDeviceGetName(char* name) { strcpy(name, "Mock"); }
"""


def test_never_the_simulator(simulator, cache, monkeypatch):
    for name, value in simulator.variables(1).items():
        monkeypatch.setenv(name, value)
    assert real_gpus(cache) == []


def test_a_broken_driver_is_not_an_absent_gpu(simulator, cache, tmp_path, monkeypatch):
    command = [simulator.translator.compilers / CXX, "-shared", "-fPIC", "-xc++", "-", "-o"]
    subprocess.run([*command, tmp_path / "libcuda.so.1"], input=DRIVER, text=True, check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    for code, names in [("0", ["Mock", "Mock"]), ("100", [])]:
        monkeypatch.setenv("CODE", code)
        assert real_gpus(cache) == names
    monkeypatch.setenv("CODE", "803")
    with pytest.raises(ToolError, match="error 803"):
        real_gpus(cache)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert real_gpus(cache) == []
