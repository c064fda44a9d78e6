"""The format of a report. It holds evidence: verdicts are derived, never trusted from a file."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AwareDatetime, Field, computed_field, model_validator

from samebits.base.documents import Document, Model, Sha256
from samebits.model.cases.declaration import Axis, Device, Exemption, Oracle

Status = Literal["ok", "differs", "wrong", "misplaced", "not-ours", "raised", "crashed", "hung"]
Verdict = Literal["passed", "unproven", "failed"]


class Outcome(Model):
    """One wheel in one cell."""

    status: Status
    message: str = ""
    runs: int = 0
    sha256: Sha256 | None = None  # Of the first result's bytes.
    index: tuple[int, ...] | None = None  # Of the first element that is off.
    ulps: int | None = None  # How far off it is.


class CellResult(Model):
    id: str
    case: str
    group: str
    axis: Axis
    device: Device
    patched: Outcome
    stock: Outcome | None  # None for a patch that only adds an API.
    control_failed: bool  # Stock showed here that the case can fail.

    @property
    def failed(self) -> bool:
        return self.patched.status != "ok"

    @property
    def refused_by_xla(self) -> bool:
        """It is stored as "ok", because XLA refuses the op on stock too. Nothing was compared."""
        return self.axis == "xla" and not self.failed and not self.patched.runs


class Heat(Model):
    """By place in the output, the percentage of elements in which stock's reruns differed."""

    device: Device
    runs: int
    distinct: int
    rows: Annotated[tuple[tuple[int, ...], ...], Field(min_length=1)]


class CaseResult(Model):
    id: str
    group: str
    oracle: Oracle
    needs_control: bool
    exempt: tuple[Exemption, ...]
    heat: Heat | None = None


class TestedWheel(Model):
    filename: Annotated[str, Field(pattern=r"^[^/\x00]+\.whl$")]
    sha256: Sha256
    version: str
    stock_sha256: Sha256
    patches: dict[str, Sha256]  # Their digests, from its provenance. Empty for a stock wheel.


class Presence(Model):
    kind: Literal["real", "simulated", "absent"]
    name: str = ""


class Host(Model):
    """Where and when the matrix, or one shard of it, ran."""

    started: AwareDatetime
    seconds: float
    samebits: str
    python: str
    system: str
    cores: int
    onednn: Literal["off", "default"] = "off"  # Outside the cells of its own axis.
    devices: dict[Device, Presence]


class Scope(Model):
    full: bool
    filters: tuple[str, ...]  # Why there are fewer cells than there could be.
    shard: tuple[int, int] | None
    planned_cells: int  # In all shards together.
    plan_digest: Sha256
    control_bounds: dict[str, int]  # The most reruns that stock is given to differ.


class Report(Document):
    wheel: TestedWheel
    scope: Scope
    hosts: tuple[Host, ...]
    cases: tuple[CaseResult, ...]
    cells: tuple[CellResult, ...]

    @model_validator(mode="before")
    @classmethod
    def _forget_verdicts(cls, stored: Any) -> Any:
        if not isinstance(stored, dict):
            return stored
        return {key: value for key, value in stored.items() if key not in cls.model_computed_fields}

    @model_validator(mode="after")
    def _has_every_cells_case(self) -> Self:
        cases = {(case.group, case.id) for case in self.cases}
        for cell in self.cells:
            if (cell.group, cell.case) not in cases:
                raise ValueError(f"the cell {cell.id} has no case")
        return self

    @computed_field  # type: ignore[prop-decorator]
    @property
    def complete(self) -> bool:
        return not self.scope.filters and len(self.cells) == self.scope.planned_cells

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdicts(self) -> dict[str, Verdict]:
        """By patch or model."""
        failed = {cell.group for cell in self.failures()}
        proven = {cell.group for cell in self.cells if cell.control_failed}
        proven |= {case.group for case in self.cases if not case.needs_control}
        return {
            group: "failed" if group in failed else "passed" if group in proven else "unproven"
            for group in dict.fromkeys(case.group for case in self.cases)
        }

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Verdict:
        found = set(self.verdicts.values()) or {"unproven"}
        return "failed" if "failed" in found else "unproven" if "unproven" in found else "passed"

    @property
    def devices(self) -> list[Device]:
        """Those that cells ran on."""
        return [one for one in get_args(Device) if any(cell.device == one for cell in self.cells)]

    def exempt_devices(self, group: str) -> tuple[Device, ...]:
        """Those that no case of this patch can run on, as when its op has no GPU kernel."""
        each = [
            {device for one in case.exempt if one.axis is None for device in one.devices}
            for case in self.cases
            if case.group == group
        ]
        return tuple(sorted(set.intersection(*each))) if each else ()

    def failures(self) -> Iterator[CellResult]:
        return (cell for cell in self.cells if cell.failed)
