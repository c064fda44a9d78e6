from pathlib import Path

import click

from samebits.base.project import Project
from samebits.cli.common import DIST, FOLDER, json_option, print_json
from samebits.cli.target import HOW, WHICH, Target, takes_target


@click.command()
@takes_target(*WHICH, *HOW)
@click.option("--out", type=FOLDER, default=DIST, show_default=True, help="The wheel's folder.")
@json_option
def wheel(project: Project, target: Target, out: Path, as_json: bool) -> None:
    """Build and prove the deterministic wheel for TensorFlow version TF.

    TF is a line such as 2.3, a release such as 2.3.1, latest, or nightly.
    """
    built = target.build(project, out)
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
