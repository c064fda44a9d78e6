"""The format of a benchmark's results."""

import statistics
from collections.abc import Iterable
from typing import Literal, Self

from pydantic import AwareDatetime, computed_field

from samebits.base.documents import Document, Model
from samebits.validating.report.model import TestedWheel

Contender = Literal["ours", "ours-off", "stock-on", "stock-off"]


class Spread(Model):
    """Over the rounds: the median, and the quartiles."""

    median: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Iterable[float]) -> Self:
        low, median, high = statistics.quantiles(values, method="inclusive")
        return cls(median=median, low=low, high=high)


class Speed(Model):
    """One shape, or one model's training step, on the CPU."""

    shape: str
    seconds: Spread  # Of one call of ours.
    speedups: dict[Contender, Spread]  # Its time over ours. A contender that refused has none.


class Timing(Speed):
    headline: bool
    over_floor: Spread


class Overhead(Model):
    """The seconds that the wheel adds to stock's, with the switch off."""

    call: Spread
    importing: Spread


class Growth(Model):
    """How many times as much one shape takes at ten times its size."""

    shape: str
    time: float
    memory: float
    stock_time: float | None  # With its switch off. It meets the same caches and page faults.
    large_speedup: float | None  # That stock's time over ours, at ten times the size.


class Counts(Model):
    sectors: int
    instructions: int
    longest_thread: int
    launches: int
    downloads: int


class Simulation(Model):
    """One shape on the simulated GPU, at a tenth of its size. These are counts, and no times."""

    shape: str
    counts: dict[Contender, Counts]  # A contender that refused, or could not run, has none.


class Results(Document):
    wheel: TestedWheel
    started: AwareDatetime
    cpu: str
    threads: int
    rounds: int
    is_complete: bool = False
    steps: tuple[Speed, ...] = ()
    timings: tuple[Timing, ...] = ()
    overhead: Overhead | None = None
    growth: tuple[Growth, ...] = ()
    simulations: tuple[Simulation, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def headline(self) -> dict[str, float] | None:
        """Geometric means over the headline shapes that ran."""
        own = [t for t in self.timings if t.headline and "stock-on" in t.speedups]
        if not own:
            return None
        return {
            "shapes": len(own),
            "speedup": statistics.geometric_mean(t.speedups["stock-on"].median for t in own),
            "over_floor": statistics.geometric_mean(t.over_floor.median for t in own),
        }
