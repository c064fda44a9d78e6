"""What the commands share."""

import json
from pathlib import Path

import click

from samebits.cache import Cache
from samebits.matrix.subject import Subject
from samebits.pipeline import build_wheel
from samebits.project import Project
from samebits.release.table import resolve
from samebits.render.patch_set import PatchSet, render_patch_set

DIST = Path("dist")
FOLDER = click.Path(file_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
wheel_option = click.option(
    "--wheel", metavar="FILE", type=click.Path(path_type=Path), help="This wheel, and not a build."
)


def patch_set_for(project: Project, version: str) -> PatchSet:
    return render_patch_set(project, resolve(project, version))


def subject_for(project: Project, cache: Cache, version: str | None, wheel: Path | None) -> Subject:
    """The wheel that was named, or else the version's own, built if it is not up to date."""
    if (version is None) == (wheel is None):
        raise click.UsageError("Give either a TensorFlow version or --wheel FILE.")
    if version is not None:
        wheel = build_wheel(project, cache, patch_set_for(project, version), DIST).wheel
    assert wheel is not None
    return Subject.of(project, wheel)


def print_json(**fields: object) -> None:
    click.echo(json.dumps({"format": 1, **fields}, indent=2))
