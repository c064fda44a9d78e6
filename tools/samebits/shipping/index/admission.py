"""What a wheel and its report must show, beyond the gate, before the wheel is published."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from email.parser import HeaderParser
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from samebits.base import digests
from samebits.base.documents import MEBIBYTE
from samebits.base.errors import InputError, VerdictError
from samebits.building.wheel.provenance import Claim, Provenance
from samebits.model.release.layout import Layout
from samebits.shipping.index.ledger import FILENAME
from samebits.validating.report import gate, messages
from samebits.validating.report.model import Report

MAX_GIBIBYTES = 4


@dataclass(frozen=True)
class Policy:
    allow_unproven: bool = False
    require_gpu: bool = False


@dataclass(frozen=True)
class Admitted:
    """A wheel that may be published, as it was when it was judged."""

    path: Path
    size: int
    layout: Layout
    requires_python: str | None
    claims: Sequence[Claim]
    report: Report

    @property
    def sha256(self) -> str:
        return self.report.wheel.sha256

    def copy_to(self, target: Path) -> None:
        """Only such a copy is published, because the original may have changed since."""
        shutil.copyfile(self.path, target)
        is_same = (target.stat().st_size, digests.of_file(target)) == (self.size, self.sha256)
        if not is_same or Layout.of(target) != self.layout:
            raise VerdictError(
                f"{self.path} changed after its report was checked, so it was not published.",
                "Wait until nothing is writing to it, and run the command again.",
            )


def admit(wheel: Path, policy: Policy, report_path: Path | None = None) -> Admitted:
    size = wheel.stat().st_size if wheel.is_file() else 0
    if size > MAX_GIBIBYTES << 30:
        raise InputError(f"{wheel} is larger than the limit of {MAX_GIBIBYTES} GiB.")
    layout = Layout.of(wheel)
    if not re.fullmatch(FILENAME, wheel.name):
        raise InputError(
            f"{wheel.name!r} cannot be published under that name.",
            "Use at most 200 characters: letters, digits and _ . + -",
        )
    provenance = Provenance.read(wheel)
    if provenance is None:
        raise VerdictError(
            f"{wheel.name} was not built by samebits: it has no samebits.json.",
            f"Patch it with `samebits wheel --from-wheel {wheel}`.",
        )
    requires_python = _requires_python(wheel, layout.metadata)
    claims = provenance.patch_set.patches
    report = gate.report_of(wheel, report_path)
    _require_coverage(wheel, claims, report)
    if policy.require_gpu:
        _require_hardware(wheel, claims, report)
    if not policy.allow_unproven:
        _require_proof(report)
    return Admitted(wheel, size, layout, requires_python, claims, report)


def hardware(report: Report) -> list[str]:
    """The names of the real GPUs that cells ran on. One that was only present does not count."""
    found = [host.devices.get("gpu") for host in report.hosts]
    names = [gpu.name for gpu in found if gpu and gpu.kind == "real"]
    if len(names) < len(found) or not _ran_on_gpu(report):
        return []
    return list(dict.fromkeys(name for several in names for name in several.split(", ")))


def _ran_on_gpu(report: Report) -> set[str]:
    return {cell.group for cell in report.cells if cell.device == "gpu" and cell.patched.runs}


def _requires_python(wheel: Path, metadata: bytes) -> str | None:
    if len(metadata) >= MEBIBYTE:
        raise InputError(f"The METADATA of {wheel} reaches the limit of 1 MiB.")
    text = HeaderParser().parsestr(metadata.decode(errors="replace")).get("Requires-Python", "")
    try:
        return str(SpecifierSet(text)) or None
    except InvalidSpecifier:
        raise InputError(f"{wheel} has an invalid Requires-Python: {text[:80]!r}.") from None


def _require_coverage(wheel: Path, claims: Sequence[Claim], report: Report) -> None:
    remedy = f"Run `samebits matrix --wheel {wheel}`, with no filter."
    if report.wheel.filename != wheel.name:
        raise VerdictError(
            f"{wheel.name} was validated as {report.wheel.filename}.",
            "A wheel must keep the name that it was built with.",
        )
    if report.wheel.patches != {claim.name: claim.digest for claim in claims}:
        raise VerdictError(f"The report of {wheel.name} lists different patches.", remedy)
    ran = {cell.group for cell in report.cells}
    if not (ran and report.hosts):
        raise VerdictError(f"The report of {wheel.name} records no run.", remedy)
    owed = dict.fromkeys([*(claim.name for claim in claims if claim.ops), *report.verdicts])
    can_run = [name for name in owed if set(report.devices) - set(report.exempt_devices(name))]
    if absent := [name for name in can_run if name not in ran]:
        cause = f"The report of {wheel.name} has no cells for {', '.join(absent)}."
        raise VerdictError(cause, remedy)


def _require_hardware(wheel: Path, claims: Sequence[Claim], report: Report) -> None:
    ran = _ran_on_gpu(report) if hardware(report) else set()
    owed = [claim.name for claim in claims if claim.ops]
    absent = [name for name in owed if name not in ran and "gpu" not in report.exempt_devices(name)]
    if absent or not ran:
        raise VerdictError(
            f"Not tested on a real GPU: {', '.join(absent) or wheel.name}.",
            f"Run `samebits matrix --wheel {wheel}` on a machine that has one.",
        )


def _require_proof(report: Report) -> None:
    if unproven := [group for group, verdict in report.verdicts.items() if verdict == "unproven"]:
        raise VerdictError(
            "\n".join(f"{messages.unproven(report, group)}." for group in unproven),
            "To publish it marked as unproven, pass --allow-unproven, or ALLOW_UNPROVEN=1 to make.",
        )
