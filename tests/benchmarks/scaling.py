"""How our CPU kernels' time grows: python -m tests.benchmarks.scaling."""

import statistics
import tempfile
from pathlib import Path

from tests.wheels.harness import Installed
from tests.wheels.scaled import scaled_calls

ITEMS = 200_000
ROUNDS = 5


def main():
    sizes = [(ITEMS,), (10 * ITEMS,), (10 * ITEMS, True)]
    variants = [{call.op: call for call in scaled_calls(*size)} for size in sizes]
    with (
        tempfile.TemporaryDirectory() as folder,
        Installed.create("2.3", Path(folder)).worker(2, TF_DETERMINISTIC_OPS=1) as ours,
    ):

        def seconds(call):
            return min(ours.worker.ask("seconds", ("eager", call.op, call.arguments, "/CPU:0"), 3))

        print(f"{'':42} at 10x  then skewed")
        for op in variants[0]:
            rounds = [[seconds(own[op]) for own in variants if op in own] for _ in range(ROUNDS)]
            small, large, *skewed = map(statistics.median, zip(*rounds, strict=True))
            print(f"{op:42} {large / small:6.1f}", *(f"{time / large:6.2f}" for time in skewed))


if __name__ == "__main__":
    main()
