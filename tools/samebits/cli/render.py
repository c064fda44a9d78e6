from pathlib import Path

import click

from samebits.cli.common import DIST, FOLDER, patch_set_for
from samebits.project import Project
from samebits.render.export import export


@click.command()
@click.argument("tf")
@click.option("--out", type=FOLDER, help="Where to write.  [default: dist/rendered-VERSION]")
@click.pass_obj
def render(project: Project, tf: str, out: Path | None) -> None:
    """Write out the patch set for TensorFlow version TF. Needs no download."""
    patch_set = patch_set_for(project, tf)
    folder = out or DIST / f"rendered-{patch_set.version}"
    export(patch_set, folder)
    click.echo(f"Rendered {len(patch_set.patches)} patches into {folder}")
