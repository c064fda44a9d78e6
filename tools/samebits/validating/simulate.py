"""Runs the user's own command with a wheel installed, on the simulated GPU."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from samebits.base import process, progress
from samebits.base.cache import Cache
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.running.runner.environment import install
from samebits.running.simulator.machine import Simulator
from samebits.validating.matrix.subject import Subject


def run(
    project: Project, cache: Cache, wheel: Path, seed: int, gpus: int, command: Sequence[str]
) -> int:
    """Returns the command's exit status."""
    subject = Subject.of(project, wheel)
    simulator = Simulator.install(project, cache)
    with cache.scratch("simulate") as scratch:
        # An environment of its own, since the command may change it.
        environment = install(project, cache, subject.wheels(cache), scratch / "venv")
        path = os.pathsep.join([str(environment.python.parent), *os.get_exec_path()])
        if shutil.which(command[0], path=path) is None:
            raise InputError(f"There is no program {command[0][:200]!r}.")
        variables = process.environment_without("PYTHONHOME") | simulator.variables(
            seed, tensorflow=subject.release.version, devices=gpus
        )
        progress.say(f"Running on {gpus} simulated GPU{'s' * (gpus > 1)}, with --seed {seed}")
        return process.hand_over(
            command, variables | {"PATH": path, "VIRTUAL_ENV": str(environment.root)}
        )
