import click

from samebits.building.pipeline.target import Target
from samebits.cli.target import HOW, WHICH, require_named, takes_target


@click.command()
@takes_target(*WHICH, *HOW)
def fetch(target: Target) -> None:
    """Download all that TensorFlow version TF needs, so that wheel and matrix work --offline."""
    route = require_named(target).route()
    route.fetch(target.flags)
    version = route.release.version
    click.echo(f"{target.cache.root} has what TensorFlow {version} needs to build with --offline.")
