"""What the add-on adds to a Python's start: python -m tests.benchmarks.addon_start ADDON."""

import statistics
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

from tests.wheels.harness import check

ROUNDS = 300


def seconds(python):
    began = time.perf_counter()
    subprocess.run([python, "-c", ""], check=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        pythons = [Path(folder, name, "bin", "python") for name in ("plain", "addon")]
        for python in pythons:
            venv.create(python.parents[1])
        check([sys.executable, "-m", "pip", "--python", pythons[1], "install", sys.argv[1]])
        rounds = [list(map(seconds, pythons)) for _ in range(ROUNDS)]
    plain, ours = (statistics.median(column) * 1000 for column in zip(*rounds, strict=True))
    print(f"{plain:.1f} ms without it, and {ours:.1f} ms with it: {ours / plain:.2f} times as long")
