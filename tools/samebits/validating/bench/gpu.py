"""Counts on the simulated GPU."""

from collections.abc import Iterator, Mapping, Sequence

from samebits.model.cases.shapes import SMALL, Shape
from samebits.validating.bench.contenders import Wheels
from samebits.validating.bench.model import Counts, Simulation


def simulations(
    wheels: Wheels, shapes: Sequence[Shape], variables: Mapping[str, str]
) -> Iterator[Simulation]:
    with wheels.runners(variables, "ours", "stock-on", "stock-off") as runners:
        for shape in (own for own in shapes if own.on_gpu):
            arguments = shape.arguments(SMALL)
            counts = {
                runner.name: dict(
                    zip(Counts.model_fields, runner.measure("simulated_counts"), strict=True)
                )
                for runner in runners
                if runner.prepare(shape, arguments, "/GPU:0")
            }
            yield Simulation(shape=shape.id, counts={k: Counts(**v) for k, v in counts.items()})
