from pathlib import Path
from typing import get_args

import click

from samebits.base import files, progress
from samebits.base.project import Project
from samebits.cli.common import FOLDER, json_option, print_table, user_cache, wheel_option
from samebits.cli.target import HOW, WHICH, Target, takes_target
from samebits.validating.bench import storage, tables
from samebits.validating.bench.run import Part, choose, run
from samebits.validating.matrix.subject import Subject


@click.command()
@takes_target(*WHICH, *HOW)
@wheel_option
@click.option(
    "--shape",
    "patterns",
    metavar="OP/NAME",
    multiple=True,
    help="Only this shape, or glob of shapes.",
)
@click.option(
    "--part",
    "parts",
    type=click.Choice(get_args(Part)),
    multiple=True,
    default=["cpu", "overhead"],
    show_default=True,
    help="What to measure.",
)
@click.option(
    "--rounds",
    type=click.IntRange(3, 1000),
    default=9,
    show_default=True,
    help="How many turns each contender takes.",
)
@click.option("--out", type=FOLDER, help="The results' folder.  [default: the wheel's]")
@json_option
def bench(
    project: Project,
    target: Target,
    wheel: Path | None,
    patterns: tuple[str, ...],
    parts: tuple[Part, ...],
    rounds: int,
    out: Path | None,
    as_json: bool,
) -> None:
    """Time a wheel's patched ops beside stock's: the one for TF, or --wheel FILE."""
    subject = Subject.of(project, target.wheel_or(project, wheel))
    shapes = choose(subject, patterns)
    folder = out or subject.path.parent
    files.require_writable(folder)
    results = run(project, user_cache(), subject, shapes, parts, rounds)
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
