"""The wording that the terminal, the page and JUnit share."""

import shlex

from samebits.model.cases.declaration import Device
from samebits.validating.report.model import CellResult, Report

DEVICES: dict[Device, str] = {"cpu": "CPU", "simulated-gpu": "simulated GPU", "gpu": "real GPU"}
UNPROVEN = "stock never failed its cases, so they show nothing"


def failure(cell: CellResult) -> str:
    return f"{cell.patched.status} on the {cell.axis} axis: {cell.patched.message}"


def rerun_command(report: Report, cell: CellResult, wheel: str | None = None) -> str:
    words = ["samebits", "matrix", "--wheel", wheel or report.wheel.filename, "--cell", cell.id]
    return shlex.join([*words, "--full"] if report.scope.full else words)


def partiality(report: Report) -> str:
    """Empty for a complete report."""
    if report.complete:
        return ""
    shard = ["--shard {}/{}".format(*report.scope.shard)] if report.scope.shard else []
    return f"Partial: {' '.join([*report.scope.filters, *shard]) or 'cells are missing'}."


def devices(report: Report) -> list[str]:
    ran = {cell.device for cell in report.cells}
    lines = []
    for host in report.hosts:
        for device, presence in host.devices.items():
            state = "absent" if presence.kind == "absent" else presence.name
            skipped = presence.kind != "absent" and device not in ran
            lines.append(f"{DEVICES[device]}: {state}{' (not run)' if skipped else ''}")
    return list(dict.fromkeys(lines))
