from pathlib import Path

import click

from samebits.base import progress
from samebits.base.errors import InputError, VerdictError
from samebits.building.source.checkout import repository_in
from samebits.cli.common import json_option, print_json
from samebits.cli.pr_prepare import out_option
from samebits.shipping.pr import github
from samebits.shipping.pr.branch import Branch
from samebits.shipping.pr.fork import Fork
from samebits.shipping.pr.record import Folder


@click.command()
@click.argument("name", metavar="PATCH")
@click.option("--fork", "location", metavar="REMOTE|URL", help="[default: the remote that you own]")
@click.option("--repo", default="tensorflow/tensorflow", show_default=True, metavar="OWNER/NAME")
@click.option("--into", default="master", show_default=True, metavar="BRANCH")
@click.option(
    "--api", default=github.API, envvar="GITHUB_API_URL", show_default=True, metavar="URL"
)
@click.option("--replace", metavar="COMMIT", help="Push over this commit of somebody else's.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@out_option
@json_option
def send(
    name: str,
    location: str | None,
    repo: str,
    into: str,
    api: str,
    replace: str | None,
    yes: bool,
    out: Path,
    as_json: bool,
) -> None:
    """Push PATCH's prepared branch to your fork, and open or update a draft pull request."""
    folder = Folder(out / name)
    record = folder.record()
    again = f"Run `samebits pr prepare {name[:80]} --src DIR`."
    if record is None:
        raise InputError(f"There is no pull request in {folder.root}.", again)
    if record.failed_trial:
        raise VerdictError(
            "The branch failed its last build or its new tests.",
            f"Mend it, and prepare it with --test. To forget that result, delete {folder.root}.",
        )
    branch, body = Branch(repository_in(record.repository), record.patch), folder.description()
    series = branch.current() if branch.repository.resolve(branch.ref) == record.tip else None
    if series is None:
        raise InputError(f"{branch.name} has moved since its description was written.", again)

    service = github.GitHub.of(api, repo)
    login = service.login()
    fork = Fork.of(branch, location, login)
    if fork.repository.lower() == repo.lower() and fork.owner.lower() != login.lower():
        raise InputError(f"{fork.url} is {repo} itself.", "Name your fork with --fork.")
    head = f"{fork.owner}:{branch.name}"
    existing, lease = service.find(head, into), fork.lease(series, replace)
    action = (
        f"replace the title and description of {existing.html_url}"
        if existing
        else f"open a draft pull request for {into} of {repo}"
    )
    commits = [*branch.unpublished(series.base), *branch.repository.log(series.base, series.tip)]
    progress.say("\n".join(commits))
    progress.say(f"This will push {branch.name} to {fork.url}, and {action}.")
    if not yes and not _confirmed():
        raise InputError("Nothing was sent.", "Answer y, or give --yes.")

    with progress.step(f"Pushing to {fork.url}"):
        fork.push(record.tip, lease)
    if existing:
        pull = service.update(existing, record.title, body)
    else:
        pull = service.open_draft(head, into, record.title, body)
    if as_json:
        print_json(url=pull.html_url, number=pull.number, tip=record.tip, opened=not existing)
    else:
        click.echo(f"{'Updated' if existing else 'Opened'} {pull.html_url}")


def _confirmed() -> bool:
    try:
        return click.confirm("Have you read it, and signed Google's CLA? Send", err=True)
    except click.Abort:
        return False
