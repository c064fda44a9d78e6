"""Times the patched CPU kernels beside stock's, both with the switch on.

python -m tests.benchmarks.cpu_kernels 2.3
"""

import contextlib
import statistics
import sys

import numpy as np

from samebits.cache import Cache
from samebits.matrix.subject import Subject
from samebits.project import Project
from samebits.runner.worker import NO_GPU, SWITCH_ON, Worker
from tests.wheels import calls
from tests.wheels.calls import BILINEAR, CROP_BOXES, CROP_IMAGE, NEAREST
from tests.wheels.harness import build

ROUNDS = 5
REPEATS = 5
SHAPES = [
    (CROP_IMAGE, (2, 64, 64, 256), (7, 7)),
    (CROP_IMAGE, (2, 256, 256, 256), (7, 7)),
    (CROP_BOXES, (2, 64, 64, 256), (7, 7)),
    (CROP_BOXES, (2, 256, 256, 256), (7, 7)),
    (BILINEAR, (8, 33, 33, 256), (129, 129)),
    (BILINEAR, (8, 129, 129, 21), (513, 513)),
    (BILINEAR, (8, 64, 64, 64), (128, 128)),
    (NEAREST, (2, 128, 128, 256), (256, 256)),
]


def make(op, image, samples):
    if op in (BILINEAR, NEAREST):
        return calls.make(op, image=image, samples=samples, half_pixel_centers=True)
    # As a detector has them: inside the image, and up to half its size.
    corner, extent = np.random.RandomState(0).uniform(0, 0.5, (2, 512, 2)).astype("float32")
    boxes = np.hstack([corner, corner + extent])
    return calls.make(op, image=image, samples=samples, count=512).but(boxes=boxes)


def milliseconds(workers, call):
    """The workers take turns, so that a slow moment costs them all."""
    recipe = ("eager", call.op, call.arguments, "/CPU:0")
    rounds = [
        [min(worker.ask("seconds", recipe, REPEATS)) for worker in workers] for _ in range(ROUNDS)
    ]
    return [1000 * statistics.median(times) for times in zip(*rounds, strict=True)]


def report(release, environments, threads, logs):
    with contextlib.ExitStack() as stack:
        workers = [
            stack.enter_context(
                Worker.start(env, NO_GPU | SWITCH_ON, logs / f"{i}", threads=threads)
            )
            for i, env in enumerate(environments)
        ]
        for op, image, samples in SHAPES:
            if calls.dtypes(op, release):
                theirs, mine = milliseconds(workers, make(op, image, samples))
                print(
                    f"{op:26} {image!s:20} {samples!s:11} threads {threads}: "
                    f"stock {theirs:6.1f} ms, ours {mine:6.1f} ms, {theirs / mine:4.1f}x"
                )


def main(line):
    project, cache = Project.own(), Cache.of_user()
    ours = Subject.of(project, build(line, "dist"))
    stock = ours.control(project, cache)
    with cache.scratch("benchmark") as scratch:
        wheels = {"stock": stock, "ours": ours}
        environments = [wheel.install(project, cache, scratch / n) for n, wheel in wheels.items()]
        for threads in (1, 2):
            report(ours.release, environments, threads, scratch)


if __name__ == "__main__":
    main(sys.argv[1])
