from dataclasses import replace
from pathlib import Path

import click

from samebits.base.project import DIST
from samebits.building.pipeline.target import Target
from samebits.cli.common import FOLDER, json_option
from samebits.cli.several import for_each_version
from samebits.cli.target import FROM_A_WHEEL, HOW, takes_target
from samebits.cli.wheel import build


@click.command()
@takes_target(*FROM_A_WHEEL, *HOW)
@click.option("--out", type=FOLDER, default=DIST, help="Where to put the add-on.")
@json_option
@for_each_version
def addon(target: Target, out: Path, as_json: bool) -> str:
    """Build the add-on for TensorFlow version TF, and check that its kernels run.

    It is a small wheel that makes the official one deterministic, and changes none of its files.
    It suits only that release, such as 2.3.4, in any Python from 3.7, with CUDA or without.
    """
    return build(replace(target, is_addon=True), out, as_json)
