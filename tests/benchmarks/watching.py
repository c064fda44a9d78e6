"""What `samebits rerun` costs a run: python -m tests.benchmarks.watching LINE."""

import statistics
import sys
import tempfile
from pathlib import Path

from samebits.diagnosing.rerun.program import Program, Watch
from tests.wheels.harness import Installed, check

SCRIPT = Path(__file__).with_name("inside") / "convolutions.py"
STEPS = 200
ROUNDS = 3


def measure(python, style, steps, watch):
    """The seconds of training, start-up aside, and the peak memory."""
    command = [str(python), str(SCRIPT), style, str(steps)]
    if watch is None:
        return list(map(float, check(command).stdout.split()))
    with tempfile.TemporaryDirectory() as scratch:
        run = Program(command, Path(scratch)).run(watch)
        return list(map(float, (run.folder / "stdout").read_text().split()))


def report(python):
    for style, watches in [("eager", [Watch()]), ("function", [Watch(), Watch(close=True)])]:
        rounds = [
            [measure(python, style, STEPS, w) for w in [None, *watches]] for _ in range(ROUNDS)
        ]
        for number, watch in enumerate(watches, 1):
            time = statistics.median(own[number][0] / own[0][0] for own in rounds)
            memory = measure(python, style, 10 * STEPS, watch)[1] / rounds[0][number][1]
            how = "closely" if watch.close else "lightly"
            print(f"{style}, {how}: {time:.2f} times as long; {memory:.2f} the memory at 10x steps")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        report(Installed.create(sys.argv[1], Path(folder)).python)
