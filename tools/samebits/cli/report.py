from pathlib import Path

import click
from rich.console import Console

from samebits.base.errors import VerdictError
from samebits.base.project import Project
from samebits.cli.common import FOLDER, json_option
from samebits.validating.report import messages, storage, terminal
from samebits.validating.report.grid import Grid
from samebits.validating.report.merge import merge
from samebits.validating.report.model import Report


@click.group()
def report() -> None:
    """Work with the reports of a matrix."""


@report.command("merge")
@click.argument("shards", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--out", type=FOLDER, help="Where to write.  [default: beside the first shard]")
@json_option
@click.pass_obj
def merge_(project: Project, shards: tuple[Path, ...], out: Path | None, as_json: bool) -> None:
    """Merge the JSON reports of all the SHARDS of a matrix, and give the verdict."""
    merged = merge({path: storage.read(path) for path in shards})
    conclude(project, merged, out or shards[0].parent, as_json, merged.wheel.filename)


def show(report: Report, as_json: bool, wheel: str) -> None:
    if as_json:
        click.echo(storage.to_json(report), nl=False)
        return
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 120
    console.print(terminal.table(Grid.of_report(report)))
    click.echo("\n".join(["", *terminal.summary(report, wheel)]))


def require_no_failures(report: Report) -> None:
    if failed := len(list(report.failures())):
        raise VerdictError(f"{failed} of {len(report.cells)} cells failed.")


def conclude(project: Project, report: Report, folder: Path, as_json: bool, wheel: str) -> None:
    """Shows and stores the report, and fails unless it passed."""
    show(report, as_json, wheel)
    paths = storage.write(project, report, folder)
    if not as_json:
        click.echo("\n".join(["", *terminal.verdicts(report), "", *map(str, paths)]))
    require_no_failures(report)
    count = sum(not cell.refused_by_xla for cell in report.cells)
    partial = messages.partiality(report)
    if report.scope.shard:
        line = f"This shard's {count} cells passed. `samebits report merge` gives the verdict."
    elif report.verdict == "unproven":
        names = [name for name, verdict in report.verdicts.items() if verdict == "unproven"]
        raise VerdictError(f"No cell failed, but these are unproven: {', '.join(names)}.", partial)
    else:
        line = f"No cell failed, and {count} cells passed. {partial}".strip()
    click.echo(line, err=as_json)
