import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import get_args

import click
from rich.table import Table

from samebits.base import files, progress
from samebits.base.errors import VerdictError
from samebits.base.project import Project
from samebits.cli.common import FILE, FOLDER, json_option, user_cache, warn, wheel_option
from samebits.cli.report import conclude, require_no_failures, show
from samebits.cli.target import HOW, WHICH, Target, takes_target
from samebits.model.cases.declaration import Device
from samebits.model.release import choose
from samebits.validating.matrix.devices import real_gpus
from samebits.validating.matrix.plan import Selection
from samebits.validating.matrix.run import Matrix
from samebits.validating.matrix.subject import Subject
from samebits.validating.report import terminal
from samebits.validating.report.grid import Grid
from samebits.validating.report.model import CellResult


def _shard(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("must be I/N with I from 1 to N, such as 1/4.")
    return int(found[1]), int(found[2])


@click.command()
@takes_target(*WHICH, *HOW)
@wheel_option
@click.option("--control", metavar="FILE", type=FILE, help="The unpatched wheel to compare with.")
@click.option("--patch", "groups", metavar="NAME", multiple=True, help="Only this patch or model.")
@click.option(
    "--device",
    "devices",
    type=click.Choice(get_args(Device)),
    multiple=True,
    help="Only this device.",
)
@click.option(
    "--cell",
    "cells",
    metavar="NAME",
    multiple=True,
    help="Only this cell, or glob of cells. Writes no files.",
)
@click.option("--shard", metavar="I/N", callback=_shard, help="Only this share of the cases.")
@click.option("--full", is_flag=True, help="Cross the axes, and rerun five times as often.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.IntRange(1, 86400),
    default=120,
    show_default=True,
    help="When a cell counts as hung.",
)
@click.option("--out", type=FOLDER, help="The reports' folder.  [default: the wheel's]")
@json_option
def matrix(
    project: Project,
    target: Target,
    wheel: Path | None,
    control: Path | None,
    groups: tuple[str, ...],
    devices: tuple[Device, ...],
    cells: tuple[str, ...],
    shard: tuple[int, int] | None,
    full: bool,
    timeout: int,
    out: Path | None,
    as_json: bool,
) -> None:
    """Decide whether a wheel repeats: the one for TensorFlow version TF, or --wheel FILE."""
    stock = choose.from_file(project, control) if control else None
    subject = Subject.of(project, target.wheel_or(project, wheel), stock)
    warn(subject.release.warning if wheel else None)
    cache = user_cache()
    selection = Selection(full, groups, devices, cells, shard)
    planned = Matrix.of(project, subject, selection, real_gpus(cache))
    folder = out or subject.path.parent
    if not cells:
        files.require_writable(folder)
    stations = planned.stations(project, cache)
    with (
        cache.own_folder("logs", "matrix") as logs,
        _watching(planned) as on_cell,
    ):
        report = planned.run(stations, logs, timeout, on_cell)
    if any(cell.patched.status in ("raised", "crashed", "hung") for cell in report.cells):
        progress.say(f"The workers' logs are in {logs}")
    if cells:
        show(report, as_json, str(subject.path))
        require_no_failures(report)
    else:
        conclude(project, report, folder, as_json, str(subject.path))


def write_report(wheel: Path) -> None:
    """For another command, which judges the report itself and keeps standard output."""
    with suppress(VerdictError), redirect_stdout(sys.stderr):
        click.get_current_context().invoke(matrix, wheel=wheel)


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
