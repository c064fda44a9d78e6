from dataclasses import replace
from pathlib import Path

import click

from samebits.base.project import DIST
from samebits.building.pipeline.target import Target
from samebits.cli.common import FOLDER, wheel_option
from samebits.cli.target import HOW, WHICH, takes_target, wheel_or_build
from samebits.validating.matrix.kit.assemble import assemble
from samebits.validating.matrix.subject import Subject


@click.command()
@takes_target(*WHICH, *HOW)
@wheel_option
@click.option("--out", type=FOLDER, default=DIST / "gpu-kit", help="Where to write.")
def gpu_kit(target: Target, wheel: Path | None, out: Path) -> None:
    """Write a kit that checks a wheel's kernels on a real GPU. The version TF defaults to 2.3."""
    if not target.is_named and wheel is None:
        target = replace(target, tf="2.3")
    subject = Subject.of(target.project, wheel_or_build(wheel, target))
    size = assemble(target.project, target.cache, subject, out)
    click.echo(
        f"Wrote {out} ({size / 1e6:.1f} MB). On a machine with a GPU: python3 {out / 'check.py'}"
    )
