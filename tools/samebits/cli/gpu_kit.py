from dataclasses import replace
from pathlib import Path

import click

from samebits.base.project import DIST
from samebits.building.pipeline.target import Target
from samebits.cli.common import FOLDER, wheel_option
from samebits.cli.target import HOW, WHICH, takes_target, wheel_or_build
from samebits.validating.matrix.kit.assemble import assemble
from samebits.validating.matrix.kit.sweep import builds
from samebits.validating.matrix.subject import Subject


@click.command()
@takes_target(*WHICH, *HOW)
@wheel_option
@click.option("--out", type=FOLDER, default=DIST / "gpu-kit", help="Where to write.")
@click.option("--sweep", is_flag=True, help="Also build and time other tile sizes.")
def gpu_kit(target: Target, wheel: Path | None, out: Path, sweep: bool) -> None:
    """Write a kit that checks a wheel's kernels on a real GPU. The version TF defaults to 2.3."""
    if not target.is_named and wheel is None:
        target = replace(target, tf="2.3")
    if sweep and wheel:
        raise click.UsageError("--sweep builds the kernels, so give a version and no --wheel.")
    subject = Subject.of(target.project, wheel_or_build(wheel, target))
    with target.cache.scratch("sweep") as scratch:
        others = builds(target, scratch) if sweep else ()
        size = assemble(target.project, target.cache, subject, out, others)
    click.echo(
        f"Wrote {out} ({size / 1e6:.1f} MB). On a machine with a GPU: python3 {out / 'check.py'}"
    )
