from pathlib import Path

import click

from samebits.building.pipeline.target import Target
from samebits.cli.common import FOLDER
from samebits.cli.target import require_named, src_option, takes_target, tf_argument


@click.command()
@takes_target(tf_argument, src_option)
@click.option("--out", type=FOLDER, help="Where to write.  [default: a folder in dist]")
def render(target: Target, out: Path | None) -> None:
    """Write out the patches for TensorFlow version TF, or with --src, patch files for `git am`."""
    click.echo("\n".join(require_named(target).route(needs_wheel=False).export(out)))
