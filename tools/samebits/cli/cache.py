from collections.abc import Sequence

import click
from rich.filesize import decimal

from samebits.base import inventory
from samebits.base.cache import Cache
from samebits.base.inventory import Entry
from samebits.base.project import Project
from samebits.cli.common import json_option, print_json, print_table
from samebits.model.release.table import resolve


@click.group()
def cache() -> None:
    """Show or free the disk space that samebits uses."""


@cache.command("list")
@json_option
@click.pass_obj
def list_(project: Project, as_json: bool) -> None:
    """List the cache's size, by TensorFlow version and by kind."""
    own = Cache.of_user()
    found = list(inventory.entries(project, own))
    _show(own, found, as_json)
    if not as_json:
        click.echo(f"{decimal(sum(entry.size for entry in found))} in {own.root}")


@cache.command()
@click.option("--tf", "versions", metavar="VERSION", multiple=True, help="Remove its files.")
@click.option(
    "--unused", metavar="DAYS", type=click.IntRange(0, 100_000), help="Remove files idle that long."
)
@click.option("--all", "everything", is_flag=True, help="Remove everything.")
@click.option("--dry-run", is_flag=True, help="Only list what would be removed.")
@json_option
@click.pass_obj
def prune(
    project: Project,
    versions: tuple[str, ...],
    unused: int | None,
    everything: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Free disk space. With no option, downloads are kept, so --offline still works."""
    if everything and (versions or unused is not None):
        raise click.UsageError("--all cannot be combined with --tf or --unused.")
    lines = {resolve(project, version).line for version in versions}
    own = Cache.of_user()
    chosen = inventory.prune(project, own, lines, unused, everything, dry_run)
    _show(own, chosen, as_json)
    if not as_json:
        size = decimal(sum(entry.size for entry in chosen))
        click.echo(f"{'Would free' if dry_run else 'Freed'} {size} in {own.root}")


def _show(own: Cache, entries: Sequence[Entry], as_json: bool) -> None:
    if as_json:
        print_json(root=str(own.root), entries=[_fields(entry) for entry in entries])
        return
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(f"TensorFlow {entry.line}" if entry.line else entry.kind, []).append(
            entry
        )
    rows = [
        (
            name,
            decimal(sum(entry.size for entry in group if entry.is_download)),
            decimal(sum(entry.size for entry in group if not entry.is_download)),
            f"{max(entry.last_used for entry in group):%Y-%m-%d}",
        )
        for name, group in sorted(groups.items(), key=lambda item: -sum(e.size for e in item[1]))
    ]
    if rows:
        print_table(("WHAT", "DOWNLOADED", "BUILT", "LAST USED"), rows)


def _fields(entry: Entry) -> dict[str, object]:
    return {
        "kind": entry.kind,
        "name": entry.path.name,
        "line": entry.line,
        "bytes": entry.size,
        "is_download": entry.is_download,
        "last_used": entry.last_used.isoformat(timespec="seconds"),
    }
