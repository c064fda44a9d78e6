from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import click
from rich.filesize import decimal

from samebits.base import files, inventory
from samebits.base.cache import Cache
from samebits.base.inventory import Entry
from samebits.base.project import Project
from samebits.cli.common import json_option, print_json, print_table
from samebits.model.release.table import resolve


@click.group()
def cache() -> None:
    """See what the cache holds, and free its disk."""


@cache.command("list")
@json_option
@click.pass_obj
def list_(project: Project, as_json: bool) -> None:
    """List the cache's size, by TensorFlow line and by kind."""
    own = Cache.of_user()
    found = list(inventory.entries(project, own))
    _show(own, found, as_json)
    if not as_json:
        click.echo(f"{decimal(sum(entry.size for entry in found))} in {own.root}")


@cache.command()
@click.option("--tf", "versions", metavar="VERSION", multiple=True, help="All of this line.")
@click.option(
    "--unused", metavar="DAYS", type=click.IntRange(0, 100_000), help="All not used for so long."
)
@click.option("--all", "everything", is_flag=True, help="Everything.")
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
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
    """Free the cache's disk. With no option, downloads stay, so --offline still works."""
    if everything and (versions or unused is not None):
        raise click.UsageError("Give --all, or else --tf and --unused.")
    lines = {resolve(project, version).line for version in versions}
    before = datetime.now(UTC) - timedelta(days=unused or 0)

    def goes(entry: Entry) -> bool:
        if not lines and unused is None:
            return everything or not entry.is_download
        return (not lines or entry.line in lines) and (not unused or entry.last_used < before)

    own = Cache.of_user()
    with own.in_use(alone=not dry_run):
        inventory.require_only_ours(own)
        chosen = list(filter(goes, inventory.entries(project, own)))
        for entry in [] if dry_run else chosen:
            # Under another name first, so that an interrupt leaves nothing that looks whole.
            files.remove(entry.path.rename(entry.path.with_name(f".{entry.path.name}.x.partial")))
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
