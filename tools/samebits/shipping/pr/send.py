"""Pushes a prepared branch to the user's fork, and opens or updates its draft pull request."""

from collections.abc import Callable
from dataclasses import dataclass

from samebits.base import progress
from samebits.base.errors import InputError, VerdictError
from samebits.building.source.checkout import repository_in
from samebits.shipping.pr.branch import Branch
from samebits.shipping.pr.fork import Fork
from samebits.shipping.pr.github import GitHub, PullRequest
from samebits.shipping.pr.record import Folder


@dataclass(frozen=True)
class Sent:
    pull: PullRequest
    tip: str
    is_new: bool


def send(
    folder: Folder,
    location: str | None,
    api: str,
    repo: str,
    into: str,
    replace: str | None,
    confirm: Callable[[], bool],
) -> Sent:
    """Says what it is about to do, and then calls `confirm`."""
    record = folder.record()
    again = f"Run `samebits pr prepare {folder.root.name[:80]} --src DIR`."
    if record is None:
        raise InputError(f"There is no prepared pull request in {folder.root}.", again)
    if record.failed_trial:
        raise VerdictError(
            "The branch failed its last build or its new tests.",
            f"Fix it, and prepare again in the same way. To ignore that, delete {folder.root}.",
        )
    branch, body = Branch(repository_in(record.repository), record.patch), folder.description()
    series = branch.current() if branch.repository.resolve(branch.ref) == record.tip else None
    if series is None:
        raise InputError(f"{branch.name} has moved since its description was written.", again)

    service = GitHub.of(api, repo)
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
    if not confirm():
        raise InputError("Nothing was sent.", "Answer y, or give --yes.")

    with progress.step(f"Pushing to {fork.url}"):
        fork.push(record.tip, lease)
    if existing:
        pull = service.update(existing, record.title, body)
    else:
        pull = service.open_draft(head, into, record.title, body)
    return Sent(pull, record.tip, is_new=not existing)
