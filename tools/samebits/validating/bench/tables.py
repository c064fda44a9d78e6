"""A benchmark's results as rows of text. The first row of each table is its heading."""

from collections.abc import Iterator

from samebits.validating.bench.model import Contender, Results, Simulation, Spread

Table = list[list[str]]

_STOCKS: tuple[Contender, ...] = ("stock-on", "stock-off")
_COUNTS = ("sectors", "instructions", "longest_thread")


def tables(results: Results) -> Iterator[tuple[str, Table]]:
    if results.steps:
        rows = [
            [
                step.shape,
                f"{1e3 * step.seconds.median:,.1f}",
                *(_spread(step.speedups.get(name)) for name in _STOCKS),
            ]
            for step in results.steps
        ]
        heads = ["", "patched, ms", "determinism on", "determinism off"]
        yield "Speedup of a training step over stock, with default settings", [heads, *rows]
    if results.timings:
        rows = [
            [
                timing.shape,
                f"{1e6 * timing.seconds.median:,.1f}",
                *(_spread(timing.speedups.get(name)) for name in _STOCKS),
                _spread(timing.over_floor),
            ]
            for timing in results.timings
        ]
        heads = ["", "patched, us", "determinism on", "determinism off", "time / memory floor"]
        yield f"Speedup over stock, on {results.threads} threads of {results.cpu}", [heads, *rows]
    if results.growth:
        rows = [
            [own.shape, *map(_factor, (own.time, own.stock_time, own.memory, own.large_speedup))]
            for own in results.growth
        ]
        heads = ["", "time", "stock's time", "memory", "speedup at that size"]
        yield "Growth factor at ten times the size", [heads, *rows]
    for name in _STOCKS[::-1]:
        if rows := [_counts(own, name) for own in results.simulations if name in own.counts]:
            yield (
                f"Simulated GPU counts, not times: patched / stock, with determinism {name[6:]}",
                [["", "memory sectors", "instructions", "longest thread", "host waits"], *rows],
            )


def summary(results: Results) -> Iterator[str]:
    if not results.is_complete:
        yield "The benchmark stopped early, so these results are not complete."
    if headline := results.headline:
        yield (
            f"Over {headline['shapes']} headline shapes: {headline['speedup']:.1f} times as fast "
            f"as deterministic stock, at {headline['over_floor']:.1f} times the memory floor."
        )
    ratios = [(own.median, t.shape) for t in results.timings for own in t.speedups.values()]
    if ratios:
        yield "The lowest speedup over stock is {:.2f}, at {}.".format(*min(ratios))
    if overhead := results.overhead:
        yield (
            f"With determinism off, a call takes {_spread(overhead.call, 1e6)} us longer, "
            f"and the import {_spread(overhead.importing, 1e3, 0)} ms."
        )
    if lone := [own.shape for own in results.simulations if "stock-off" not in own.counts]:
        yield f"The simulator could not run stock's kernel for: {', '.join(lone)}."


def _factor(factor: float | None) -> str:
    return f"{factor:.1f}" if factor else ""


def _spread(spread: Spread | None, unit: float = 1, digits: int = 2) -> str:
    if spread is None:
        return "unsupported"
    values = (spread.median, spread.low, spread.high)
    return "{} ({} to {})".format(*(f"{unit * value:.{digits}f}" for value in values))


def _counts(simulation: Simulation, name: Contender) -> list[str]:
    ours, theirs = simulation.counts["ours"], simulation.counts[name]
    pairs = ((getattr(ours, count), getattr(theirs, count)) for count in _COUNTS)
    ratios = [f"{own / other:.2f}" if other else "" for own, other in pairs]
    return [simulation.shape, *ratios, f"{ours.downloads} vs {theirs.downloads}"]
