"""Runs a matrix while the user watches its progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.table import Table

from samebits.base import files, progress
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.validating.matrix.devices import real_gpus
from samebits.validating.matrix.plan import Selection
from samebits.validating.matrix.run import Matrix
from samebits.validating.matrix.subject import Subject
from samebits.validating.report import storage, terminal
from samebits.validating.report.grid import Grid
from samebits.validating.report.model import CellResult, Report

TIMEOUT = 120  # Seconds, for one cell.


def run(
    project: Project, cache: Cache, subject: Subject, selection: Selection, timeout: int = TIMEOUT
) -> Report:
    planned = Matrix.of(project, subject, selection, real_gpus(cache))
    stations = planned.stations(project, cache)
    with cache.own_folder("logs", "matrix") as logs, _watching(planned) as on_cell:
        report = planned.run(stations, logs, timeout, on_cell)
    if any(cell.patched.status in ("raised", "crashed", "hung") for cell in report.cells):
        progress.say(f"The workers' logs are in {logs}")
    return report


def write_report(project: Project, cache: Cache, wheel: Path) -> None:
    """Runs the whole matrix, and stores its report beside the wheel for the caller to judge."""
    files.require_writable(wheel.parent)
    report = run(project, cache, Subject.of(project, wheel), Selection())
    paths = storage.write(project, report, wheel.parent)
    lines = [*terminal.summary(report, str(wheel)), *terminal.verdicts(report), *map(str, paths)]
    progress.say("\n".join(lines))


@contextmanager
def _watching(planned: Matrix) -> Iterator[Callable[[CellResult], None]]:
    cases, total = planned.cases({}), len(planned.cells)
    done: list[CellResult] = []

    def table() -> Table:
        grid = Grid.of(cases, list(done), planned.devices)
        return terminal.table(grid, f"{len(done)} of {total} cells")

    with progress.live(f"Running {total} cells", table) as is_live:

        def on_cell(cell: CellResult) -> None:
            done.append(cell)
            if not is_live and len(done) % max(total // 5, 100) == 0:
                progress.say(f"  {len(done)} done, {sum(cell.failed for cell in done)} failed")

        yield on_cell
