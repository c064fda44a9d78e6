"""Sorts cells by patch, device and axis."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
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
    def passed(self) -> int:
        return sum(not (cell.failed or cell.refused_by_xla) for cell in self.cells)


@dataclass(frozen=True)
class Grid:
    rows: dict[tuple[str, Device], dict[Axis, Tally]]

    @classmethod
    def of(
        cls, cases: Sequence[CaseResult], cells: Iterable[CellResult], devices: Sequence[Device]
    ) -> "Grid":
        rows = {
            (case.group, device): {axis: Tally() for axis in get_args(Axis)}
            for case, device in product(cases, devices)
        }
        for case, device in product(cases, devices):
            for axis, tally in rows[case.group, device].items():
                tally.exempt |= any(e.covers(axis, device) for e in case.exempt)
        for cell in cells:
            rows[cell.group, cell.device][cell.axis].cells.append(cell)
        return cls(rows)

    @classmethod
    def of_report(cls, report: Report) -> "Grid":
        return cls.of(report.cases, report.cells, report.devices)

    def axes(self, device: Device | None = None) -> list[Axis]:
        """Those that have cells, on one device or on any."""
        rows = [row for (_, own), row in self.rows.items() if device in (own, None)]
        return [axis for axis in get_args(Axis) if any(row[axis].cells for row in rows)]
