from pathlib import Path

import click

from samebits.base.project import Project
from samebits.building.apply.tree import SERIES
from samebits.cli.common import DIST, FOLDER
from samebits.cli.patches import print_anchors
from samebits.cli.target import WHICH, Target, takes_target


@click.command()
@takes_target(*WHICH)
@click.option("--out", type=FOLDER, help="The patched files.  [default: a folder in dist]")
def apply(project: Project, target: Target, out: Path | None) -> None:
    """Commit each patch: on a new worktree of a checkout, or on the sources of version TF's wheel.

    A checkout's own files, index and branch are never touched.
    """
    if not target.src:
        overlay = target.overlay(project)
        folder = out or DIST / f"tree-{overlay.patch_set.release.version}"
        click.echo("\n".join(overlay.apply_to(folder).log()))
        click.echo(f"Applied to {folder}. The .patch files are in {folder / SERIES}.")
        return
    source = target.source(project)
    checkout = source.checkout
    if source.clone:
        raise click.UsageError("A worktree needs a repository of yours: clone the URL first.")
    folder = out or DIST / f"source-{checkout.version}-{checkout.commit[:10]}"
    branch = source.apply_to(folder)
    print_anchors(source.patches, checkout)
    click.echo("\n".join(["", *checkout.repository.log(checkout.commit, branch.tip)]))
    click.echo(f"Applied to TensorFlow {checkout.version}, on {branch.name} in {folder}")
