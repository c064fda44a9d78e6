from pathlib import Path
from typing import get_args

import click

from samebits.base import files, progress
from samebits.base.project import Project
from samebits.building.pipeline.target import Target
from samebits.cli.common import FOLDER, json_option, print_table, wheel_option
from samebits.cli.target import HOW, WHICH, addon_option, takes_target, wheel_or_build
from samebits.validating.bench import storage, tables
from samebits.validating.bench.model import Results
from samebits.validating.bench.run import Part, choose, run
from samebits.validating.matrix.subject import Subject


@click.command()
@takes_target(*WHICH, addon_option, *HOW)
@wheel_option
@click.option(
    "--shape",
    "patterns",
    metavar="OP/NAME",
    multiple=True,
    help="Time only this shape. It may be a glob.",
)
@click.option(
    "--part",
    "parts",
    type=click.Choice(get_args(Part)),
    multiple=True,
    help="What to measure.  [default: cpu, overhead, and with no --shape, steps]",
)
@click.option(
    "--rounds", type=click.IntRange(3, 1000), default=9, help="How many times to time each wheel."
)
@click.option("--out", type=FOLDER, help="Where to write.  [default: beside the wheel]")
@json_option
def bench(
    target: Target,
    wheel: Path | None,
    patterns: tuple[str, ...],
    parts: tuple[Part, ...],
    rounds: int,
    out: Path | None,
    as_json: bool,
) -> None:
    """Time the patched ops against the unpatched wheel's, for version TF or --wheel FILE."""
    project = target.project
    subject = Subject.of(project, wheel_or_build(wheel, target))
    shapes = choose(subject, patterns)
    folder = out or subject.path.parent
    files.require_writable(folder)
    parts = parts or (("cpu", "overhead") if patterns else ("cpu", "overhead", "steps"))
    results = None
    try:
        for so_far in run(project, target.cache, subject, shapes, parts, rounds):
            results = so_far
    finally:
        if results:
            _report(project, results, folder, as_json)


def _report(project: Project, results: Results, folder: Path, as_json: bool) -> None:
    paths = storage.write(project, results, folder)
    if as_json:
        click.echo(storage.to_json(results), nl=False)
    else:
        for title, (heading, *rows) in tables.tables(results):
            click.echo(f"{title}:")
            print_table(heading, rows)
            click.echo()
        for line in tables.summary(results):
            click.echo(line)
    for path in paths:
        progress.say(f"Wrote {path}")
