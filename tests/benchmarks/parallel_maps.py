"""Times input pipelines beside stock's racing ones, and beside its deterministic ones.

python -m tests.benchmarks.parallel_maps 2.22
"""

import contextlib
import statistics
import sys
from pathlib import Path

from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.running.runner.worker import NO_GPU, SWITCH_ON, Worker
from samebits.validating.matrix.subject import Subject
from tests.wheels.harness import build

ROUNDS = 9
PIPELINES = Path(__file__).with_name("inside") / "pipelines.py"
WORKLOADS = ("inception_crop", "conditional", "gaussian_noise", "jpeg_flip")
WORKLOADS += ("straight_crop", "trivial", "nested", "new_iterator")


def rates(workers, workload):
    """Elements a second, by worker and round. They take turns, so a slow moment costs them all."""
    recipe = ("program", str(PIPELINES), workload, "/CPU:0", None)
    rounds = [[float(one.run(recipe).results[0]) for one in workers] for _ in range(ROUNDS)]
    return list(zip(*rounds, strict=True))


def ratio(ours, theirs):
    ratios = sorted(a / b for a, b in zip(ours, theirs, strict=True))
    return f"{statistics.median(ratios):.2f} ({ratios[1]:.2f} to {ratios[-2]:.2f})"


def main(line):
    project, cache = Project.own(), Cache.of_user()
    subject = Subject.of(project, build(line, "dist"))
    with cache.scratch("benchmark") as scratch, contextlib.ExitStack() as stack:
        stock = subject.control(project, cache).environment(project, cache)
        patched = subject.environment(project, cache)
        workers = [
            stack.enter_context(Worker.start(env, NO_GPU | switch, scratch / f"{i}", threads=0))
            for i, (env, switch) in enumerate(
                [(stock, {}), (stock, SWITCH_ON), (patched, SWITCH_ON)]
            )
        ]
        for workload in WORKLOADS:
            racy, serial, ours = rates(workers, workload)
            print(
                f"{workload:15} ours {statistics.median(ours):7.0f} a second, "
                f"{ratio(ours, racy)} times stock, {ratio(ours, serial)} times with its switch on"
            )


if __name__ == "__main__":
    main(sys.argv[1])
