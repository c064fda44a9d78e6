"""The sentences that the terminal, the pages and JUnit share."""

import shlex
from collections.abc import Iterator

from samebits.model.cases.declaration import Device
from samebits.validating.report.model import CellResult, Report

DEVICES: dict[Device, str] = {"cpu": "CPU", "simulated-gpu": "simulated GPU", "gpu": "real GPU"}
UNPROVEN = "the unpatched wheel failed no test"
NO_REAL_GPU = "Nothing ran on a real GPU."
NO_GPU = "No GPU kernel ran, on a real GPU or on the simulator."
NO_CUDNN = "The simulated GPU does not test cuDNN's results: its stand-in computes nothing."


def failure(cell: CellResult) -> str:
    return f"{cell.patched.status} on the {cell.axis} axis: {cell.patched.message}"


def unproven(report: Report, group: str) -> str:
    if any(cell.group == group for cell in report.cells):
        return f"{group} is unproven: {UNPROVEN}"
    return f"{group} is unproven: no device here can run its tests"


def rerun_command(report: Report, cell: CellResult, wheel: str | None = None) -> str:
    words = ["samebits", "matrix", "--wheel", wheel or report.wheel.filename, "--cell", cell.id]
    return shlex.join([*words, "--full"] if report.scope.full else words)


def partiality(report: Report) -> str:
    """Empty for a complete report."""
    if report.complete:
        return ""
    shard = ["--shard {}/{}".format(*report.scope.shard)] if report.scope.shard else []
    why = " ".join([*report.scope.filters, *shard]) or "some cells are missing"
    return f"Only part of the matrix ran: {why}."


def devices(report: Report) -> list[str]:
    lines = []
    for host in report.hosts:
        for device, presence in host.devices.items():
            state = "absent" if presence.kind == "absent" else presence.name
            skipped = presence.kind != "absent" and device not in report.devices
            lines.append(f"{DEVICES[device]}: {'not used in this run' if skipped else state}")
    return list(dict.fromkeys(lines))


def caveats(report: Report) -> Iterator[str]:
    """What even a run with no failure leaves untested."""
    if report.devices == ["cpu"]:
        yield NO_GPU
    elif "gpu" not in report.devices:
        yield NO_REAL_GPU
    if "simulated-gpu" in report.devices:
        yield NO_CUDNN
    compiled = [cell for cell in report.cells if cell.axis == "xla"]
    if not compiled:
        yield "Nothing ran under XLA."
    elif refused := sum(cell.refused_by_xla for cell in compiled):
        yield f"XLA refused to compile {refused} of its {len(compiled)} cells, so they did not run."
