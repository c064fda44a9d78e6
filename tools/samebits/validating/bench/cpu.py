"""Times on the CPU. Contenders take turns, so that a slow moment costs them all."""

import functools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from samebits.base import process
from samebits.model.cases.shapes import SMALL, Shape
from samebits.running.runner.environment import Environment
from samebits.running.runner.worker import NO_GPU
from samebits.validating.bench import memory_floor
from samebits.validating.bench.contenders import Runner, Wheels
from samebits.validating.bench.model import Contender, Growth, Overhead, Speed, Spread, Timing

_MODELS = Path(__file__).with_name("inside") / "models.py"
_STEPS = {"U-Net": "u_net", "Detector head": "detector_head", "Embedding model": "embedding"}
_CPU = "/CPU:0"
_TURN_SECONDS = 0.02
_TINY_BYTES = 1 << 16
_TINY_CALLS = 200
_LEAST_MEMORY = 4 << 20  # Below this, pages are too coarse to compare.

Name = TypeVar("Name")


def timings(wheels: Wheels, shapes: Sequence[Shape], rounds: int) -> Iterator[Timing]:
    with wheels.runners(NO_GPU, "ours", "stock-on", "stock-off") as (ours, *stocks):
        for shape in shapes:
            arguments = shape.arguments()
            inputs = memory_floor.inputs(shape, arguments)
            calls = _calls_for(sum(tensor.nbytes for tensor in inputs))
            output_bytes = ours.prepare(shape, arguments, _CPU, calls) or 0
            baselines = [own for own in stocks if own.prepare(shape, arguments, _CPU, calls)]
            floor = memory_floor.MemoryFloor.of(inputs, output_bytes)
            turns = _timers([ours, *baselines])
            turns["floor"] = functools.partial(floor.seconds, _TURN_SECONDS)
            seconds = _in_turn(turns, rounds)
            yield Timing(
                shape=shape.id,
                headline=shape.name in shape.declared.headline,
                seconds=Spread.of(own["ours"] / calls for own in seconds),
                speedups=_speedups(seconds, baselines),
                over_floor=Spread.of(own["ours"] / calls / own["floor"] for own in seconds),
            )


def steps(wheels: Wheels, rounds: int) -> Iterator[Speed]:
    with wheels.runners(NO_GPU, "ours", "stock-on", "stock-off", defaults=True) as (ours, *stocks):
        for title, name in _STEPS.items():
            recipe = "step", str(_MODELS), name
            ours.hold(title, recipe)
            baselines = [own for own in stocks if own.hold(title, recipe)]
            seconds = _in_turn(_timers([ours, *baselines], 10 * _TURN_SECONDS), rounds)
            yield Speed(
                shape=title,
                seconds=Spread.of(own["ours"] for own in seconds),
                speedups=_speedups(seconds, baselines),
            )


def overhead(wheels: Wheels, shapes: Sequence[Shape], rounds: int) -> Overhead:
    """A call is one of the smallest shape, scaled down."""
    shape = min(shapes, key=functools.partial(_size, scale=SMALL))
    calls = 5 * _calls_for(_size(shape, SMALL))
    with wheels.runners(NO_GPU, "ours-off", "stock-off") as runners:
        for runner in runners:
            runner.prepare(shape, shape.arguments(SMALL), _CPU, calls)
        chains = _in_turn(_timers(runners), rounds)

    def importing(environment: Environment) -> float:
        command = [str(environment.python), "-c", "import os, tensorflow; os._exit(0)"]
        started = time.perf_counter()
        process.run(
            command,
            env=environment.variables(**NO_GPU),
            log=wheels.logs / "import.log",
            failure="TensorFlow could not be imported.",
        )
        return time.perf_counter() - started

    imports = _in_turn(
        {own: functools.partial(importing, own) for own in (wheels.ours, wheels.stock)}, rounds
    )
    return Overhead(
        call=Spread.of((own["ours-off"] - own["stock-off"]) / calls for own in chains),
        importing=Spread.of(own[wheels.ours] - own[wheels.stock] for own in imports),
    )


def growth(wheels: Wheels, shapes: Sequence[Shape]) -> Iterator[Growth]:
    def costs(runner: Runner, shape: Shape, scale: int) -> tuple[float, int] | None:
        output_bytes = runner.prepare(shape, shape.arguments(scale), _CPU, _calls_for(_size(shape)))
        if output_bytes is None:
            return None
        memory = max(runner.measure("peak_bytes"), output_bytes, _LEAST_MEMORY)
        return runner.measure("seconds", 5 * _TURN_SECONDS), memory

    def both(name: Contender) -> Iterator[list[tuple[float, int] | None]]:
        with wheels.runners(NO_GPU, name) as (runner,):
            for shape in shapes:
                yield [costs(runner, shape, scale) for scale in (1, 10)]

    # One after the other, so that only one process holds a large shape.
    every = zip(shapes, list(both("stock-off")), both("ours"), strict=True)
    for shape, (stock_small, stock_large), (small, large) in every:
        assert small
        assert large
        yield Growth(
            shape=shape.id,
            time=large[0] / small[0],
            memory=large[1] / small[1],
            stock_time=stock_large[0] / stock_small[0] if stock_small and stock_large else None,
            large_speedup=stock_large[0] / large[0] if stock_large else None,
        )


def _speedups(
    seconds: Sequence[Mapping[str, float]], baselines: Sequence[Runner]
) -> dict[Contender, Spread]:
    return {b.name: Spread.of(own[b.name] / own["ours"] for own in seconds) for b in baselines}


def _timers(
    runners: Sequence[Runner], budget: float = _TURN_SECONDS
) -> dict[str, Callable[[], float]]:
    return {own.name: functools.partial(own.measure, "seconds", budget) for own in runners}


def _size(shape: Shape, scale: float = 1) -> int:
    return sum(tensor.nbytes for tensor in memory_floor.inputs(shape, shape.arguments(scale)))


def _calls_for(size: int) -> int:
    return _TINY_CALLS if size < _TINY_BYTES else 1


def _in_turn(turns: Mapping[Name, Callable[[], float]], rounds: int) -> list[dict[Name, float]]:
    """Every other round goes backwards."""
    orders = list(turns), list(reversed(list(turns)))
    return [{name: turns[name]() for name in orders[number % 2]} for number in range(rounds)]
