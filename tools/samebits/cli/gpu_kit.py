from dataclasses import replace
from pathlib import Path

import click

from samebits.base.project import Project
from samebits.cli.common import DIST, FOLDER, user_cache, wheel_option
from samebits.cli.target import HOW, WHICH, Target, takes_target
from samebits.validating.matrix.kit.assemble import assemble
from samebits.validating.matrix.subject import Subject


@click.command()
@takes_target(*WHICH, *HOW)
@wheel_option
@click.option(
    "--out", type=FOLDER, default=DIST / "gpu-kit", show_default=True, help="The kit's folder."
)
def gpu_kit(project: Project, target: Target, wheel: Path | None, out: Path) -> None:
    """Write a folder that checks a wheel's kernels on a real GPU. TF is 2.3 by default."""
    if not target.is_named and wheel is None:
        target = replace(target, tf="2.3")
    size = assemble(
        project, user_cache(), Subject.of(project, target.wheel_or(project, wheel)), out
    )
    click.echo(
        f"Wrote {out} ({size / 1e6:.1f} MB). On a machine with a GPU: python3 {out / 'check.py'}"
    )
