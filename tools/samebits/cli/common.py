"""What the commands share."""

import json
from pathlib import Path

import click

from samebits.project import Project
from samebits.release.table import resolve
from samebits.render.patch_set import PatchSet, render_patch_set

DIST = Path("dist")
FOLDER = click.Path(file_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def patch_set_for(project: Project, version: str) -> PatchSet:
    return render_patch_set(project, resolve(project, version))


def print_json(**fields: object) -> None:
    click.echo(json.dumps({"format": 1, **fields}, indent=2))
