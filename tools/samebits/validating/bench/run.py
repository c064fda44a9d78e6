"""One benchmark, from a wheel to its results."""

import fnmatch
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import Literal

from samebits.base import processor, progress
from samebits.base.cache import Cache
from samebits.base.documents import Model
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.model.cases import shapes as declared
from samebits.model.cases.shapes import Shape
from samebits.running.simulator.machine import Simulator
from samebits.validating.bench import cpu, gpu
from samebits.validating.bench.contenders import THREADS, Wheels
from samebits.validating.bench.model import Results
from samebits.validating.matrix.subject import Subject

Part = Literal["cpu", "overhead", "steps", "growth", "simulated-gpu"]


def choose(subject: Subject, patterns: Sequence[str]) -> list[Shape]:
    if not subject.identity.patches:
        raise InputError(f"{subject.path} is not a wheel that samebits built.")
    shapes = declared.of_patches(subject.patches, subject.release)
    for pattern in patterns or ["*"]:
        if not fnmatch.filter((shape.id for shape in shapes), pattern):
            example = f"A shape's name is like {shapes[0].id}." if shapes else ""
            raise InputError(f"No shape matches {pattern[:200]!r}.", example)
    return [s for s in shapes if any(fnmatch.fnmatch(s.id, own) for own in patterns or ["*"])]


def run(
    project: Project,
    cache: Cache,
    subject: Subject,
    shapes: Sequence[Shape],
    parts: Collection[Part],
    rounds: int,
) -> Iterator[Results]:
    """The results so far, after each measurement. The last are complete."""
    results = Results(
        format=1,
        wheel=subject.identity,
        started=datetime.now(UTC).replace(microsecond=0),
        cpu=processor.name(),
        threads=THREADS,
        rounds=rounds,
    )
    for key, found in _measure(project, cache, subject, shapes, parts, rounds):
        earlier = getattr(results, key)
        results = results.model_copy(update={key: found if earlier is None else (*earlier, found)})
        yield results
    yield results.model_copy(update={"is_complete": True})


def _measure(
    project: Project,
    cache: Cache,
    subject: Subject,
    shapes: Sequence[Shape],
    parts: Collection[Part],
    rounds: int,
) -> Iterator[tuple[str, Model]]:
    with cache.own_folder("logs", "bench") as logs:
        stock = subject.control(project, cache).environment(project, cache)
        wheels = Wheels(subject.environment(project, cache), stock, logs)
        if "cpu" in parts:
            with progress.step(f"Timing {len(shapes)} shapes"):
                yield from (("timings", own) for own in cpu.timings(wheels, shapes, rounds))
        if "overhead" in parts:
            with progress.step("Timing a call and the import, with determinism off"):
                yield "overhead", cpu.overhead(wheels, shapes, rounds)
        if "steps" in parts:
            with progress.step("Timing whole training steps"):
                yield from (("steps", own) for own in cpu.steps(wheels, rounds))
        if "growth" in parts:
            with progress.step("Measuring each shape at ten times its size"):
                yield from (("growth", own) for own in cpu.growth(wheels, shapes))
        if "simulated-gpu" in parts:
            simulator = Simulator.install(project, cache)
            variables = simulator.variables(1, tensorflow=subject.release.version, devices=1)
            with progress.step("Counting instructions on the simulated GPU"):
                counted = gpu.simulations(wheels, shapes, variables)
                yield from (("simulations", own) for own in counted)
