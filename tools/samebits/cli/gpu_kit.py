from pathlib import Path

import click

from samebits.cache import Cache
from samebits.cli.common import DIST, FOLDER, subject_for, wheel_option
from samebits.matrix.kit.assemble import assemble
from samebits.project import Project


@click.command()
@click.argument("tf", required=False)
@wheel_option
@click.option(
    "--out", type=FOLDER, default=DIST / "gpu-kit", show_default=True, help="The kit's folder."
)
@click.pass_obj
def gpu_kit(project: Project, tf: str | None, wheel: Path | None, out: Path) -> None:
    """Write a folder that checks a wheel's kernels on a real GPU. TF is 2.3 by default."""
    cache = Cache.of_user()
    subject = subject_for(project, cache, "2.3" if tf is None and wheel is None else tf, wheel)
    size = assemble(project, cache, subject, out)
    click.echo(
        f"Wrote {out} ({size / 1e6:.1f} MB). On a machine with a GPU: python3 {out / 'check.py'}"
    )
