from pathlib import Path

import click

from samebits.base.project import DIST
from samebits.building.pipeline.target import Target
from samebits.cli.common import FOLDER, json_option
from samebits.cli.index import Destination, takes_destination
from samebits.cli.several import for_each_version
from samebits.cli.target import HOW, SEVERAL, addon_option, require_named, takes_target
from samebits.shipping.index.publish import build_and_admit


@click.command()
@takes_target(*SEVERAL, addon_option, *HOW)
@takes_destination
@click.option("--out", type=FOLDER, default=DIST, help="Where to put the wheel.")
@json_option
@for_each_version
def publish(target: Target, destination: Destination, out: Path, as_json: bool) -> str:
    """Build the wheel for TensorFlow version TF, run its matrix, and publish it if that passes."""
    admitted = build_and_admit(require_named(target), out, destination.folder, destination.policy)
    destination.deliver(target.project, admitted, as_json)
    return admitted.path.name
