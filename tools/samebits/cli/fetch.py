import click

from samebits.base.project import Project
from samebits.cli.common import user_cache
from samebits.cli.target import HOW, WHICH, Target, takes_target


@click.command()
@takes_target(*WHICH, *HOW)
def fetch(project: Project, target: Target) -> None:
    """Download all that the wheel for version TF and its matrix need, for a run with --offline."""
    if target.src:
        source = target.source(project)
        source.fetch(target.python_for(source), target.flags)
        version = source.release.version
    else:
        overlay = target.overlay(project)
        overlay.fetch()
        version = overlay.patch_set.release.version
    click.echo(f"{user_cache().root} has what TensorFlow {version} needs to build with --offline.")
