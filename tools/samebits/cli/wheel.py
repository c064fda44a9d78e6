from pathlib import Path

import click

from samebits.base.project import DIST
from samebits.building.pipeline.target import Target
from samebits.cli.common import FOLDER, json_option, print_json
from samebits.cli.several import for_each_version
from samebits.cli.target import HOW, SEVERAL, require_named, takes_target


@click.command()
@takes_target(*SEVERAL, *HOW)
@click.option("--out", type=FOLDER, default=DIST, help="Where to put the wheel.")
@json_option
@for_each_version
def wheel(target: Target, out: Path, as_json: bool) -> str:
    """Build the deterministic wheel for TensorFlow version TF, and check that its kernels run.

    TF is a minor version such as 2.3, an exact one such as 2.3.1, latest, or nightly. Name several
    to build each in turn.
    """
    return build(target, out, as_json)


def build(target: Target, out: Path, as_json: bool) -> str:
    built = require_named(target).build(out)
    if as_json:
        print_json(
            wheel=str(built.wheel),
            version=built.version,
            sha256=built.sha256,
            rebuilt=built.proof is not None,
        )
    elif built.proof:
        click.echo("\n".join(["", *built.proof.summary(), "", f"Built {built.wheel}"]))
    else:
        click.echo(f"Up to date: {built.wheel}")
    return str(built.wheel)
