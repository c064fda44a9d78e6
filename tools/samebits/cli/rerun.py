from pathlib import Path

import click

from samebits.base import progress
from samebits.base.project import Project
from samebits.cli.common import json_option, patches_option, print_json, user_cache
from samebits.diagnosing.rerun import inquiry, messages
from samebits.diagnosing.rerun.program import Program
from samebits.diagnosing.rerun.variations import AXES

_RECORD = click.Path(dir_okay=False, path_type=Path)


def _axes(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    names = (name.strip() for text in texts for name in text.split(",") if name.strip())
    return [click.Choice(AXES, case_sensitive=False).convert(one, option, context) for one in names]


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "-n", "--runs", type=click.IntRange(2, 1000), default=3, help="How many runs to compare."
)
@click.option("--steps", type=click.IntRange(1), help="Stop each run after this many steps.")
@click.option(
    "--vary",
    metavar="AXES",
    multiple=True,
    callback=_axes,
    help=f"Also run as another machine would. Any of {','.join(AXES)}.",
)
@click.option("--record", metavar="FILE", type=_RECORD, help="Save the run's digests here.")
@click.option("--against", metavar="FILE", type=_RECORD, help="Compare one run with that record.")
@click.option(
    "--ignore",
    metavar="GLOB",
    multiple=True,
    help="Do not compare these files. stdout and stderr are names too.",
)
@patches_option
@json_option
@click.argument("command", nargs=-1, required=True)
@click.pass_obj
def rerun(
    project: Project,
    runs: int,
    steps: int | None,
    vary: list[str],
    record: Path | None,
    against: Path | None,
    ignore: tuple[str, ...],
    as_json: bool,
    command: tuple[str, ...],
) -> None:
    """Run COMMAND several times, and find the first op whose results differ.

    For example: samebits rerun -- python train.py
    """
    if against and (record or vary or steps):
        raise click.UsageError("--against runs as the record did: no --record, --vary or --steps.")
    show = progress.say if as_json else click.echo

    def announce(answer: inquiry.Answer) -> None:
        show("\n".join(messages.headline(answer)))

    with user_cache().scratch("rerun") as scratch:
        program = Program(command, scratch, ignore)
        if against:
            answer = inquiry.against(project, program, announce, against)
        else:
            answer = inquiry.here(
                project, program, announce, runs=runs, steps=steps, axes=vary, record_in=record
            )
        if as_json:
            print_json(**messages.as_fields(answer))
        else:
            click.echo("".join(f"{line}\n" for line in messages.details(answer)), nl=False)
    raise click.exceptions.Exit(0 if answer.repeats else 1)
