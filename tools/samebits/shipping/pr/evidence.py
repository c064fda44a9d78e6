"""What is known of a patch's GPU kernels, and from which builds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version
from pydantic import BaseModel, PositiveFloat

from samebits.base import documents
from samebits.base.documents import Document, Sha256
from samebits.base.errors import InputError, VerdictError
from samebits.base.project import Project
from samebits.building.render.patch import render_patches, with_requirements
from samebits.building.wheel.provenance import Provenance
from samebits.model.patchset.series import Patch
from samebits.model.release.table import release_of
from samebits.validating.report import gate
from samebits.validating.report.model import CellResult, Report, Status

_KIT_MEBIBYTES = 8


@dataclass(frozen=True)
class Results:
    """Of one wheel, on one kind of GPU. Upstream is not sent the CPU's kernels."""

    gpu: str | None  # None for the simulated one.
    cells: Sequence[CellResult]

    @property
    def cases(self) -> int:
        return len({cell.case for cell in self.cells})

    @property
    def axes(self) -> list[str]:
        return list(dict.fromkeys(cell.axis for cell in self.cells))

    @property
    def control(self) -> Counter[Status]:
        return Counter(cell.stock.status for cell in self.cells if cell.stock)


@dataclass(frozen=True)
class Build:
    report: Report
    provenance: Provenance
    results: Sequence[Results]

    @classmethod
    def of(cls, project: Project, patch: Patch, wheel: Path) -> "Build":
        """Refuses another wheel's report, and a wheel with another version of the patch."""
        provenance = Provenance.read(wheel)
        if provenance is None:
            raise VerdictError(f"{wheel} is not a wheel that samebits built.")
        report = gate.report_of(wheel)
        _require_same_patch(project, patch, wheel, provenance)
        gpus = (host.devices["gpu"].name for host in report.hosts if "gpu" in host.devices)
        names = {"simulated-gpu": None, "gpu": ", ".join(dict.fromkeys(filter(None, gpus)))}
        own = [cell for cell in report.cells if cell.group == patch.name]
        results = [
            Results(name, cells)
            for device, name in names.items()
            if (cells := [cell for cell in own if cell.device == device])
        ]
        if not any(cell.control_failed for found in results for cell in found.cells):
            raise VerdictError(
                f"The report of {wheel.name} leaves {patch.name} unproven on a GPU.",
                "The unpatched wheel passed too. Add a case that it fails on a GPU."
                if results
                else "None of its cases ran on one. Run the matrix on a real or simulated GPU.",
            )
        return cls(report, provenance, results)

    @property
    def version(self) -> str:
        return Version(self.report.wheel.version).public


def _require_same_patch(
    project: Project, patch: Patch, wheel: Path, provenance: Provenance
) -> None:
    release = release_of(project, Version(provenance.version))
    patches = render_patches(project, release, "source" if provenance.source else "overlay")
    claimed = {claim.name: claim.digest for claim in provenance.patch_set.patches}
    needed = with_requirements(patches, patch.name)
    if not needed or patch.name not in claimed:
        raise VerdictError(f"{wheel.name} does not have the patch {patch.name}.")
    if stale := [one.name for one in needed if claimed.get(one.name) != one.digest]:
        raise VerdictError(
            f"{wheel.name} was built from a different version of {', '.join(stale)}.",
            "Build it again, and run its matrix.",
        )


class Timing(BaseModel):
    id: str
    # Pairs of a kernel, and its microseconds.
    ours: Sequence[tuple[str, PositiveFloat | None]] = ()
    stock: Sequence[tuple[str, PositiveFloat | None]] = ()
    whole: dict[str, PositiveFloat] | None = None  # Without it, the kernels' times add up.

    @property
    def totals(self) -> tuple[float, float]:
        if self.whole is not None:
            return self.whole.get("ours", 0), self.whole.get("stock", 0)
        return sum(time or 0 for _, time in self.ours), sum(time or 0 for _, time in self.stock)


class _KitWheel(BaseModel):
    filename: str
    sha256: Sha256
    stock_sha256: Sha256


class _KitDevice(BaseModel):
    kind: str
    name: str
    compute_capability: str
    driver_cuda: str


class KitResults(Document):
    """What the GPU kit's `check.py --json` writes."""

    wheel: _KitWheel
    device: _KitDevice
    checks: dict[str, list[str] | None]
    timings: Sequence[Timing] = ()

    @classmethod
    def of(cls, path: Path, patch: Patch, builds: Sequence[Build]) -> "KitResults":
        """With only this patch's timings."""
        kit = documents.load_json(path, cls, _KIT_MEBIBYTES)
        if kit.wheel.sha256 not in [build.report.wheel.sha256 for build in builds]:
            remedy = "Name that wheel with --wheel, or make the kit again."
            raise VerdictError(f"{path} is for a different wheel: {kit.wheel.filename}.", remedy)
        if kit.device.kind != "real":
            raise InputError(f"{path} is from a simulated GPU, so it has no timings.")
        if failed := [name for name, failures in kit.checks.items() if failures]:
            raise VerdictError(f"{path} has failed checks: {', '.join(failed)}.")
        ops = patch.manifest.ops
        own = [one for one in kit.timings if one.id.split(",")[0] in ops and all(one.totals)]
        return kit.model_copy(update={"timings": own})
