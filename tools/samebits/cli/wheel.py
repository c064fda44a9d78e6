from pathlib import Path

import click

from samebits import progress
from samebits.cache import Cache
from samebits.cli.common import DIST, FOLDER, json_option, patch_set_for, print_json
from samebits.pipeline import build_wheel
from samebits.project import Project


@click.command()
@click.argument("tf")
@click.option("--out", type=FOLDER, default=DIST, show_default=True, help="The wheel's folder.")
@json_option
@click.pass_obj
def wheel(project: Project, tf: str, out: Path, as_json: bool) -> None:
    """Build and prove the deterministic wheel for TensorFlow version TF."""
    patch_set = patch_set_for(project, tf)
    if not patch_set.is_locked:
        progress.say(
            f"The patch set differs from its locked revision, so this is {patch_set.version}.\n"
            "`samebits patches lock` gives it a revision of its own."
        )
    built = build_wheel(project, Cache.of_user(), patch_set, out)
    if as_json:
        print_json(
            wheel=str(built.wheel),
            version=patch_set.version,
            sha256=built.sha256,
            rebuilt=built.proof is not None,
        )
    elif built.proof:
        click.echo("\n".join(["", *built.proof.summary(), "", f"Built {built.wheel}"]))
    else:
        click.echo(f"Up to date: {built.wheel}")
