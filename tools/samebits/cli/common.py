"""The options and the printing that commands share."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import click

from samebits.base import progress
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.model.release.table import Release, resolve

Command = Callable[..., None]

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(path_type=Path)

_OFFLINE = "samebits.offline"
_CACHE = "samebits.cache"


def _add_patches(context: click.Context, _: click.Parameter, folders: tuple[Path, ...]) -> None:
    private = dict.fromkeys(folder.expanduser().resolve() for folder in folders)
    context.obj = replace(context.obj, private=tuple(private))


def _go_offline(context: click.Context, _: click.Parameter, offline: bool) -> None:
    context.meta[_OFFLINE] = offline


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
wheel_option = click.option(
    "--wheel", metavar="FILE", type=FILE, help="Use this wheel, and do not build one."
)
patches_option = click.option(
    "--patches",
    metavar="DIR",
    type=FOLDER,
    multiple=True,
    envvar="SAMEBITS_PATCHES",
    expose_value=False,
    callback=_add_patches,
    help="Add the private patches in this folder.",
)
offline_option = click.option(
    "--offline",
    is_flag=True,
    envvar="SAMEBITS_OFFLINE",
    expose_value=False,
    callback=_go_offline,
    help="Use only what `samebits fetch` has downloaded.",
)


def user_cache() -> Cache:
    """No `cache prune` touches it until this command ends."""
    context = click.get_current_context()
    if _CACHE not in context.meta:
        cache = context.meta[_CACHE] = Cache.of_user(context.meta.get(_OFFLINE, False))
        context.with_resource(cache.in_use())
    return context.meta[_CACHE]  # type: ignore[no-any-return]


def release_for(project: Project, version: str) -> Release:
    release = resolve(project, version)
    progress.warn(release.warning)
    return release


def print_json(**fields: object) -> None:
    click.echo(json.dumps({"format": 1, **fields}, indent=2))


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    for row in [heading, *rows]:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
