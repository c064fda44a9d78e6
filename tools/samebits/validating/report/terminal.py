"""A report as a table and a few lines."""

from collections.abc import Iterator

from rich import box
from rich.table import Table
from rich.text import Text

from samebits.validating.report import messages
from samebits.validating.report.grid import Grid, Tally
from samebits.validating.report.model import CellResult, Report

_SHOWN_FAILURES = 10
_LEGEND = "Numbers count passed cells; - is exempt. The last column is how stock failed."


def table(grid: Grid, caption: str = _LEGEND) -> Table:
    """Fits 100 columns with every axis, because no mark is wider than four."""
    axes = grid.axes()
    shown = Table("", *axes, "stock", box=box.SIMPLE_HEAD, padding=0, pad_edge=False)
    shown.caption, shown.caption_justify = caption, "left"
    shown.columns[0].max_width, shown.columns[0].overflow, shown.columns[-1].width = 22, "fold", 7
    for column in shown.columns[1:-1]:
        column.justify = "right"
    previous = None
    for (group, device), tallies in grid.rows.items():
        if not (cells := [cell for tally in tallies.values() for cell in tally.cells]):
            continue
        if group != previous:
            shown.add_row(Text(group, "bold"))
        previous = group
        controls = sorted({c.stock.status for c in cells if c.control_failed and c.stock})
        marks = (_mark(tallies[axis]) for axis in axes)
        shown.add_row(f"  {messages.DEVICES[device]}", *marks, Text(" ".join(controls), "yellow"))
    return shown


def summary(report: Report, wheel: str) -> Iterator[str]:
    failures = list(report.failures())
    # One of each kind first, and what is wrong with the values before what else is.
    kinds: dict[tuple[str, ...], list[CellResult]] = {}
    for cell in sorted(failures, key=lambda cell: cell.patched.status == "not-ours"):
        kinds.setdefault((cell.group, cell.device, cell.patched.status), []).append(cell)
    shown = [cells[0] for cells in kinds.values()][:_SHOWN_FAILURES]
    shown += [cell for cell in failures if cell not in shown][: _SHOWN_FAILURES - len(shown)]
    for cell in shown:
        yield f"FAIL {cell.id}"
        yield f"  {messages.failure(cell)}"
        yield f"  {messages.rerun_command(report, cell, wheel)}"
    if len(failures) > len(shown):
        yield f"... and {len(failures) - len(shown)} more failed cells."
    if failures:
        yield ""
    yield from messages.devices(report)
    yield from messages.caveats(report)


def verdicts(report: Report) -> Iterator[str]:
    for group, verdict in report.verdicts.items():
        if verdict != "unproven":
            yield f"{group}: {verdict}"
        elif report.scope.shard:
            yield f"{group}: unproven in this shard"
        else:
            yield messages.unproven(report, group)


def _mark(tally: Tally) -> Text:
    if tally.failed:
        return Text("FAIL", "bold red")
    if tally.cells:
        return Text(str(tally.passed), "green" if tally.passed else "yellow")
    return Text("-" if tally.exempt else "", "dim")
