import click

from samebits.base.project import Project
from samebits.cli.common import json_option, patches_option, print_json, user_cache
from samebits.diagnosing.rerun import messages
from samebits.diagnosing.rerun.diagnosis import diagnose
from samebits.diagnosing.rerun.remedy import remedy
from samebits.diagnosing.rerun.runs import Program


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "-n", "--runs", type=click.IntRange(2, 1000), default=3, help="How many runs to compare."
)
@click.option("--steps", type=click.IntRange(1), help="Stop each run after this many steps.")
@patches_option
@json_option
@click.argument("command", nargs=-1, required=True)
@click.pass_obj
def rerun(
    project: Project, runs: int, steps: int | None, as_json: bool, command: tuple[str, ...]
) -> None:
    """Run COMMAND several times, and find the first op whose results differ.

    For example: samebits rerun -- python train.py
    """
    with user_cache().scratch("rerun") as scratch:
        found = diagnose(Program(command, scratch), runs, steps)
        advice = None if found.repeats else remedy(project, found)
        if as_json:
            print_json(**messages.as_fields(found, advice))
        else:
            click.echo("\n".join(messages.as_lines(found, advice)))
    raise click.exceptions.Exit(0 if found.repeats else 1)
