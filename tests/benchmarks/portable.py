"""Portable mode's speed beside stock's: python -m tests.benchmarks.portable LINE [MODEL...]"""

import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.wheels.harness import Installed, variables

SCRIPT = Path(__file__).with_name("inside") / "training_steps.py"
MODELS = ["ResNet50", "MobileNetV2", "transformer"]
PRODUCTS = ["1024x1024x1024", "2048x2048x2048", "4096x768x3072", "32x10x4096", "1x2048x2048"]
ROUNDS = 7


def step(process):
    print(file=process.stdin, flush=True)
    return [float(word) for word in process.stdout.readline().split()]


def compare(installed, model):
    """The processes take turns, so that the machine's changes of speed reach all alike."""
    stock = installed.stock_environment.python
    sides = [(installed.python, {"TF_DETERMINISM_PORTABLE": 1})]
    sides += [(stock, {"TF_ENABLE_ONEDNN_OPTS": n}) for n in range(1 + installed.release.onednn)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with ExitStack() as stack:
        processes = [
            stack.enter_context(
                subprocess.Popen([python, SCRIPT, model], env=variables(**own), text=True, **pipes)
            )
            for python, own in sides
        ]
        rounds = [list(map(step, processes)) for _ in range(ROUNDS + 2)][2:]
    seconds = [statistics.median(own[n][0] for own in rounds) for n in range(len(sides))]
    best = min(range(1, len(sides)), key=seconds.__getitem__)
    speed = statistics.median(own[best][0] / own[0][0] for own in rounds)
    memory = rounds[-1][0][1] / rounds[-1][best][1]
    print(
        f"{model}: {speed:.2f} times the speed and {memory:.2f} the peak memory of stock "
        f"with oneDNN {['off', 'on'][best - 1]}, which takes {seconds[best]:.2f} s",
        flush=True,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        installed = Installed.create(sys.argv[1], Path(folder))
        for model in sys.argv[2:] or MODELS + PRODUCTS:
            compare(installed, model)
