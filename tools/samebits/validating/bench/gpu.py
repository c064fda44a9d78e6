"""Counts on the simulated GPU."""

from collections.abc import Iterator, Mapping, Sequence

from samebits.model.cases.shapes import SMALL, Shape
from samebits.validating.bench.lanes import Wheels
from samebits.validating.bench.model import Counts, Simulation


def simulations(
    wheels: Wheels, shapes: Sequence[Shape], variables: Mapping[str, str]
) -> Iterator[Simulation]:
    with wheels.lanes(variables, "ours", "stock-on", "stock-off") as lanes:
        for shape in shapes:
            arguments = shape.arguments(SMALL)
            counts = {
                lane.name: dict(
                    zip(Counts.model_fields, lane.measure("simulated_counts"), strict=True)
                )
                for lane in lanes
                if lane.hold(shape, arguments, "/GPU:0")
            }
            yield Simulation(shape=shape.id, counts={k: Counts(**v) for k, v in counts.items()})
