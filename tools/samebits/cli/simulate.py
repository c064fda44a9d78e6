import os
import secrets
import shutil
from pathlib import Path

import click

from samebits.base import process, progress
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.cli.common import offline_option, patches_option, user_cache
from samebits.running.runner.environment import install, interpreter
from samebits.running.simulator.machine import Simulator
from samebits.validating.matrix.subject import Subject


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--wheel", required=True, type=click.Path(path_type=Path), help="Ours, or stock.")
@click.option(
    "--seed", type=click.IntRange(0, 2**64 - 1), help="Of the schedule.  [default: random]"
)
@click.option("--gpus", type=click.IntRange(1, 8), default=2, show_default=True, help="How many.")
@patches_option
@offline_option
@click.argument("command", nargs=-1, required=True)
@click.pass_obj
def simulate(
    project: Project, wheel: Path, seed: int | None, gpus: int, command: tuple[str, ...]
) -> None:
    """Run COMMAND with simulated GPUs, and the wheel's `python` first on PATH."""
    cache = user_cache()
    subject = Subject.of(project, wheel)
    simulator = Simulator.install(project, cache)
    seed = secrets.randbits(32) if seed is None else seed
    with cache.scratch("simulate") as scratch:
        # An environment of its own, since the command may change it.
        python = interpreter(project, cache, subject.python)
        environment = install(cache, python, subject.path.resolve(), scratch / "venv", subject.pins)
        path = os.pathsep.join([str(environment.python.parent), *os.get_exec_path()])
        if shutil.which(command[0], path=path) is None:
            raise InputError(f"There is no program {command[0][:200]!r}.")
        variables = process.environment_without("PYTHONHOME") | simulator.variables(
            seed, tensorflow=subject.release.version, devices=gpus
        )
        progress.say(f"Running on {gpus} simulated GPU{'s' * (gpus > 1)}, with --seed {seed}")
        status = process.hand_over(
            command, variables | {"PATH": path, "VIRTUAL_ENV": str(environment.root)}
        )
    raise click.exceptions.Exit(status)
