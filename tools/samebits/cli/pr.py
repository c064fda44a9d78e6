from pathlib import Path
from typing import Any

import click

from samebits.base import progress
from samebits.base.project import DIST
from samebits.building.pipeline.route import Fit
from samebits.building.pipeline.target import Target
from samebits.cli.common import FILE, FOLDER, json_option, print_json
from samebits.cli.target import HOW, takes_target
from samebits.shipping.pr import github
from samebits.shipping.pr.prepare import Prepared, prepare
from samebits.shipping.pr.record import Folder
from samebits.shipping.pr.send import send

_out_option = click.option(
    "--out", type=FOLDER, default=DIST / "pr", help="The descriptions' folder."
)


@click.group()
def pr() -> None:
    """Offer a patch to TensorFlow as a pull request."""


@pr.command("prepare")
@click.argument("name", metavar="PATCH")
@takes_target(
    click.option("--src", metavar="DIR", required=True, help="Your git checkout of TensorFlow."),
    click.option("--tf", metavar="VERSION", help="The version to test.  [default: the checkout's]"),
    *HOW,
)
@click.option("--base", metavar="REF", help="Upstream's master branch.  [default: master]")
@click.option("--title", help="Use this title, not the patch's own.")
@click.option("--wheel", "wheels", type=FILE, multiple=True, help="Cite this wheel's report.")
@click.option("--kit", metavar="FILE", type=FILE, help="Cite the GPU kit's JSON results.")
@click.option("--test", is_flag=True, help="Build the branch, and run the tests that it adds.")
@_out_option
@json_option
def prepare_(target: Target, as_json: bool, **options: Any) -> None:
    """Make a branch and a description for PATCH. Nothing is sent."""
    if options["wheels"] and target.tf:
        raise click.UsageError("Give --tf or --wheel, not both.")
    done = prepare(target, **options)
    if as_json:
        print_json(
            branch=done.branch.name,
            base=done.series.base,
            tip=done.series.tip,
            title=done.change.proposal.title,
            description=str(done.description),
            range_diff=done.range_diff,
        )
    else:
        _show(done)


@pr.command("send")
@click.argument("name", metavar="PATCH")
@click.option("--fork", "location", metavar="REMOTE|URL", help="[default: the remote that you own]")
@click.option("--repo", default="tensorflow/tensorflow", metavar="OWNER/NAME")
@click.option("--into", default="master", metavar="BRANCH")
@click.option("--api", default=github.API, envvar="GITHUB_API_URL", metavar="URL")
@click.option("--replace", metavar="COMMIT", help="Overwrite this commit of someone else's.")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@_out_option
@json_option
def send_(name: str, out: Path, yes: bool, as_json: bool, **options: Any) -> None:
    """Push PATCH's prepared branch to your fork, and open or update a draft pull request."""
    sent = send(Folder(out / name), confirm=lambda: yes or _confirmed(), **options)
    pull = sent.pull
    if as_json:
        print_json(url=pull.html_url, number=pull.number, tip=sent.tip, opened=sent.is_new)
    else:
        click.echo(f"{'Opened' if sent.is_new else 'Updated'} {pull.html_url}")


def _confirmed() -> bool:
    try:
        return click.confirm("Have you read it, and signed Google's CLA? Send", err=True)
    except click.Abort:
        return False


def _show(done: Prepared) -> None:
    change, branch = done.change, done.branch
    click.echo("\n".join(Fit(change.patches, change.master.read).anchors()))
    click.echo()
    if done.base:
        first = done.base.patch.name
        click.echo(f"It stacks on determinism/{first}, which is prepared too. Send {first} first.")
    for path in change.reworked:
        progress.warn(f"Upstream has changed {path}, so the branch keeps upstream's version.")
    if done.range_diff:
        click.echo(f"Since it was last prepared:\n{done.range_diff}\n")
    click.echo("\n".join(branch.repository.log(done.series.base, done.series.tip)))
    click.echo(
        f"\nPrepared {branch.name}, on {change.master.name}.\n"
        f"Its description is {done.description}\n\n"
        f"Before TensorFlow can accept it, you must sign Google's CLA as {done.author}:\n"
        "  https://cla.developers.google.com\n"
        f"Read the branch and its description, and then run `samebits pr send {change.patch.name}`."
    )
