import secrets
from pathlib import Path

import click

from samebits.base.project import Project
from samebits.cli.common import FILE, offline_option, patches_option, user_cache
from samebits.validating.simulate import run


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--wheel", required=True, type=FILE, help="The wheel to install: stock, +det or an add-on."
)
@click.option("--seed", type=click.IntRange(0, 2**64 - 1), help="Fixes the order of GPU threads.")
@click.option("--gpus", type=click.IntRange(1, 8), default=2, help="How many GPUs.")
@patches_option
@offline_option
@click.argument("command", nargs=-1, required=True)
@click.pass_obj
def simulate(
    project: Project, wheel: Path, seed: int | None, gpus: int, command: tuple[str, ...]
) -> None:
    """Run COMMAND with simulated GPUs, and a `python` that has the wheel first on PATH.

    For example: samebits simulate --wheel FILE -- python train.py
    """
    seed = secrets.randbits(32) if seed is None else seed
    raise click.exceptions.Exit(run(project, user_cache(), wheel, seed, gpus, command))
