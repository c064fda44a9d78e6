from pathlib import Path

import click

from samebits.base.project import Project
from samebits.building.render.export import export
from samebits.building.render.patch_set import render_patch_set
from samebits.cli.common import DIST, FOLDER, release_for
from samebits.cli.target import Target, src_option, takes_target, tf_argument


@click.command()
@takes_target(tf_argument, src_option)
@click.option("--out", type=FOLDER, help="Where to write.  [default: a folder in dist]")
def render(project: Project, target: Target, out: Path | None) -> None:
    """Write out the patch set for version TF, or with --src a series for `git am`."""
    if not target.src:
        patch_set = render_patch_set(project, release_for(project, target.tf or ""))
        folder = out or DIST / f"rendered-{patch_set.version}"
        export(patch_set, folder)
        click.echo(f"Rendered {len(patch_set.patches)} patches into {folder}")
        click.echo("For a series that `git am` applies, name a checkout with --src.")
        return
    source = target.source(project)
    folder = out or DIST / f"series-{source.checkout.version}-{source.checkout.commit[:10]}"
    series = source.export(folder)
    has_crlf = any(b"\r\n" in path.read_bytes() for path in series)
    click.echo(f"Rendered {len(series)} patches into {folder}")
    click.echo(f"Apply them with `git am{' --keep-cr' * has_crlf}`.")
