"""What a report must show before its wheel or its patches go anywhere."""

from pathlib import Path

from samebits.base import digests
from samebits.base.errors import VerdictError
from samebits.validating.report import messages, storage
from samebits.validating.report.model import Report


def path_beside(wheel: Path) -> Path:
    return wheel.with_name(f"{wheel.stem}.report.json")


def report_of(wheel: Path, path: Path | None = None) -> Report:
    """The complete report of this exact file, with no failure. It may leave patches unproven."""
    path = path or path_beside(wheel)
    remedy = f"Run `samebits matrix --wheel {wheel}`, with no filter."
    if not path.is_file():
        raise VerdictError(f"{wheel.name} has no report: there is no {path}.", remedy)
    report = storage.read(path)
    if report.wheel.sha256 != digests.of_file(wheel):
        raise VerdictError(f"{path} is for another build of {wheel}: the hashes differ.", remedy)
    if failed := [group for group, verdict in report.verdicts.items() if verdict == "failed"]:
        raise VerdictError(f"{wheel.name} failed the matrix, in {', '.join(failed)}.")
    if not report.complete:
        raise VerdictError(f"{path} is incomplete. {messages.partiality(report)}", remedy)
    return report
