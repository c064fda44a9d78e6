"""Kernels run in a process of their own, because a fault ends it."""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.running.simulator.machine import Simulator


@pytest.fixture(scope="session")
def simulator():
    return Simulator.install(Project.own(), Cache.of_user())


@pytest.fixture(scope="session")
def run(simulator):
    """Takes dictionaries of launch.launch's arguments. Gives their results, or the fault."""

    def run(*launches, seed=1):
        finished = subprocess.run(
            [sys.executable, Path(__file__).with_name("launch.py")],
            input=pickle.dumps(launches),
            env=os.environ | simulator.variables(seed),
            capture_output=True,
        )
        results = pickle.loads(finished.stdout) if finished.returncode == 0 else None
        return SimpleNamespace(
            results=results, code=finished.returncode, err=finished.stderr.decode()
        )

    return run


@pytest.fixture(scope="session")
def fatbin(simulator, tmp_path_factory):
    """kernels.cu, as the real nvcc compiles it."""
    tools = simulator.translator.compilers / "bin"
    out = tmp_path_factory.mktemp("nvcc") / "kernels.fatbin"
    command = [tools / "nvcc", "-ccbin", tools / "x86_64-conda-linux-gnu-g++", "-arch=sm_90"]
    source = Path(__file__).with_name("kernels.cu")
    subprocess.run([*command, "-fatbin", source, "-o", out], check=True)
    return out.read_bytes()
