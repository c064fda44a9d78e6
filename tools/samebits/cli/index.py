import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from samebits.base.errors import VerdictError
from samebits.base.project import Project
from samebits.cli.common import FILE, Command, json_option, print_json, print_table, user_cache
from samebits.shipping.index import changes, upload
from samebits.shipping.index.admission import Admitted, Policy, admit
from samebits.shipping.index.check import REMEDIES, check
from samebits.shipping.index.folder import Folder
from samebits.shipping.index.ledger import Entry
from samebits.validating.report import messages

_SHOWN_FAULTS = 50
_ADDED: dict[changes.Added, str] = {
    "wheel": "Published {}",
    "report": "Published another report for {}",
    "missing files": "Restored the missing files of {}",
    "nothing": "Already published: {}",
}


def _folder(_: click.Context, __: click.Parameter, text: str | None) -> Folder | None:
    if text == "":
        raise click.BadParameter("must name a folder.")
    return None if text is None else Folder(Path(os.path.expanduser(text)))


def _index_option(*, required: bool = True) -> Callable[[Command], Command]:
    what = "The index's folder."
    return click.option(
        "--index", "folder", metavar="DIR", required=required, callback=_folder, help=what
    )


@dataclass(frozen=True)
class Destination:
    """Where a wheel goes, and on what terms."""

    folder: Folder | None
    url: str | None
    policy: Policy

    def __post_init__(self) -> None:
        if not (self.folder or self.url):
            raise click.UsageError("Give --index DIR (INDEX=DIR for make), --upload URL, or both.")
        if self.url:
            upload.require_plain(self.url)

    def deliver(self, project: Project, wheel: Admitted, as_json: bool) -> None:
        """The folder first, because it can tell other bytes from the same ones."""
        added = None
        if self.folder:
            entry, added = changes.add(project, self.folder, wheel)
            headline = _ADDED[added].format(self.folder.root / entry.path)
            notes = [f"passed on: {_devices(entry)}", *_marks(entry), f"pin: {entry.requirement}"]
            click.echo("\n  ".join([headline, *notes]), err=as_json)
        if self.url:
            done = (
                "Uploaded" if upload.upload(user_cache(), wheel, self.url) else "Already uploaded"
            )
            click.echo(f"{done} {wheel.path.name} to {self.url}", err=as_json)
        if as_json:
            print_json(wheel=wheel.path.name, sha256=wheel.sha256, added=added, uploaded=self.url)


def takes_destination(command: Command) -> Command:
    @_index_option(required=False)
    @click.option(
        "--upload",
        "url",
        metavar="URL",
        envvar="SAMEBITS_UPLOAD",
        help="Upload to this server, with twine.",
    )
    @click.option(
        "--allow-unproven",
        is_flag=True,
        help="Accept patches for which the unpatched wheel failed no test.",
    )
    @click.option("--require-gpu", is_flag=True, help="Require a pass on a real GPU.")
    @wraps(command)
    def with_destination(
        *given: Any,
        folder: Folder | None,
        url: str | None,
        allow_unproven: bool,
        require_gpu: bool,
        **rest: Any,
    ) -> None:
        destination = Destination(folder, url, Policy(allow_unproven, require_gpu))
        command(*given, destination=destination, **rest)

    return with_destination


@click.group()
def index() -> None:
    """Manage and serve a package index of tested wheels."""


@index.command()
@click.argument("wheel", type=FILE)
@takes_destination
@click.option("--report", metavar="FILE", type=FILE, help="Its report.  [default: beside it]")
@json_option
@click.pass_obj
def add(
    project: Project, wheel: Path, destination: Destination, report: Path | None, as_json: bool
) -> None:
    """Publish a WHEEL that has passed its matrix."""
    destination.deliver(project, admit(wheel, destination.policy, report), as_json)


@index.command("list")
@_index_option()
@json_option
def list_(folder: Folder, as_json: bool) -> None:
    """List the published wheels."""
    with folder.reading() as ledger:
        wheels = sorted(ledger.wheels, key=lambda wheel: (wheel.version, wheel.filename))
    if as_json:
        print_json(wheels=[wheel.model_dump(mode="json") for wheel in wheels])
        return
    rows = [(wheel.filename, _devices(wheel), "; ".join(_marks(wheel))) for wheel in wheels]
    print_table(("WHEEL", "PASSED ON", "NOTES"), rows)


@index.command()
@click.argument("which", metavar="WHEEL|VERSION")
@_index_option()
@click.option("--reason", required=True, help="Shown by installers and on the home page.")
@json_option
@click.pass_obj
def yank(project: Project, which: str, folder: Folder, reason: str, as_json: bool) -> None:
    """Make installers skip a wheel, unless it is pinned exactly. Its files are kept."""
    _show_yanks(changes.set_yanked(project, folder, which, reason), as_json)


@index.command()
@click.argument("which", metavar="WHEEL|VERSION")
@_index_option()
@json_option
@click.pass_obj
def unyank(project: Project, which: str, folder: Folder, as_json: bool) -> None:
    """Undo a yank."""
    _show_yanks(changes.set_yanked(project, folder, which, None), as_json)


@index.command("check")
@_index_option()
@click.option("--repair", is_flag=True, help="Regenerate all pages first.")
@json_option
@click.pass_obj
def check_(project: Project, folder: Folder, repair: bool, as_json: bool) -> None:
    """Verify every hash and page, and look for files that do not belong."""
    if repair:
        changes.rewrite_pages(project, folder)
    found = check(folder)
    if as_json:
        print_json(wheels=found.wheels, faults=found.faults, unfinished=found.is_unfinished)
    else:
        for name, fault in list(found.faults.items())[:_SHOWN_FAULTS]:
            click.echo(f"{fault}: {name if name.isprintable() else ascii(name)}")
        if found.is_unfinished:
            click.echo("A change was interrupted. The next change, or --repair, completes it.")
    if found.faults:
        remedies = dict.fromkeys(REMEDIES[fault] for fault in found.faults.values())
        raise VerdictError(f"Problems in {folder.root}: {len(found.faults)}.", "\n".join(remedies))
    click.echo(f"No problems found in {folder.root}. Wheels: {found.wheels}.", err=as_json)


@index.command()
@_index_option()
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, help="0 picks a free port.")
def serve(folder: Folder, host: str, port: int) -> None:
    """Serve the index over HTTP, until interrupted."""
    from samebits.shipping.index import server  # Here, so that no other command waits for werkzeug.

    if not host:
        raise click.BadParameter("must name an address.", param_hint="--host")
    with folder.reading():
        url, run = server.listen(folder.root, host, port)
    click.echo(f"Serving {folder.root} at {url}\nFor pip and uv: {url}simple/")
    run()


def _show_yanks(wheels: list[Entry], as_json: bool) -> None:
    if as_json:
        print_json(wheels=[{"filename": w.filename, "yanked": w.yanked} for w in wheels])
        return
    for wheel in wheels:
        click.echo(f"{'Yanked' if wheel.yanked else 'Not yanked'}: {wheel.filename}")


def _devices(wheel: Entry) -> str:
    return ", ".join(messages.DEVICES[device] for device in wheel.devices)


def _marks(wheel: Entry) -> list[str]:
    marks = {"unproven": ", ".join(wheel.unproven), "yanked": wheel.yanked}
    return [f"{mark}: {text}" for mark, text in marks.items() if text]
