from pathlib import Path

import click

from samebits.building.pipeline.target import Target
from samebits.cli.common import FOLDER
from samebits.cli.target import WHICH, require_named, takes_target


@click.command()
@takes_target(*WHICH)
@click.option("--out", type=FOLDER, help="Where to put the tree.  [default: a folder in dist]")
def apply(target: Target, out: Path | None) -> None:
    """Commit each patch to a git tree, without building anything.

    For a version TF, the tree holds the Python files and headers of that version's wheel. With
    --src, it is a new worktree. Your checkout's own files, index and branch are not changed.
    """
    click.echo("\n".join(require_named(target).route().apply(out)))
