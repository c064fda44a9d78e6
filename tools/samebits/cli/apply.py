from pathlib import Path

import click

from samebits.apply.tree import SERIES
from samebits.cache import Cache
from samebits.cli.common import DIST, FOLDER, patch_set_for
from samebits.pipeline import apply_to_folder
from samebits.project import Project


@click.command()
@click.argument("tf")
@click.option("--out", type=FOLDER, help="The repository.  [default: dist/tree-VERSION]")
@click.pass_obj
def apply(project: Project, tf: str, out: Path | None) -> None:
    """Make a git repository of TensorFlow version TF, with a commit for each patch."""
    patch_set = patch_set_for(project, tf)
    folder = out or DIST / f"tree-{patch_set.release.version}"
    tree = apply_to_folder(Cache.of_user(), patch_set, folder)
    click.echo("\n".join(tree.log()))
    click.echo(f"Applied to {folder}. The .patch files are in {folder / SERIES}.")
