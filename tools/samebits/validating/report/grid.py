"""Counts cells by patch, device and axis."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import get_args

from samebits.model.cases.declaration import Axis, Device
from samebits.validating.report.model import CaseResult, CellResult, Report


@dataclass
class Tally:
    cells: list[CellResult] = field(default_factory=list)
    exempt: bool = False

    @property
    def failed(self) -> int:
        return sum(cell.failed for cell in self.cells)

    @property
    def stock(self) -> list[str]:
        """The statuses of the cells where stock was not right or did not repeat."""
        outcomes = (cell.stock for cell in self.cells if cell.stock)
        return [outcome.status for outcome in outcomes if outcome.status != "ok"]


@dataclass(frozen=True)
class Grid:
    axes: list[Axis]
    rows: dict[tuple[str, Device], dict[Axis, Tally]]

    @classmethod
    def of(
        cls, cases: Sequence[CaseResult], cells: Iterable[CellResult], devices: Sequence[Device]
    ) -> "Grid":
        axes = [axis for axis in get_args(Axis) if axis != "load" or "gpu" in devices]
        rows = {
            (case.group, device): {axis: Tally() for axis in axes}
            for case in cases
            for device in devices
        }
        for case in cases:
            for device in devices:
                for axis, tally in rows[case.group, device].items():
                    tally.exempt |= any(e.axis and e.covers(axis, device) for e in case.exempt)
        for cell in cells:
            rows[cell.group, cell.device][cell.axis].cells.append(cell)
        return cls(axes, rows)

    @classmethod
    def of_report(cls, report: Report) -> "Grid":
        ran = {cell.device for cell in report.cells}
        devices = [device for device in get_args(Device) if device in ran]
        return cls.of(report.cases, report.cells, devices)
