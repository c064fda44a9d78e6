"""The user's fork, and pushing a branch to it without losing what others put there."""

import re
from dataclasses import dataclass

from samebits import digests
from samebits.credentials import hidden
from samebits.errors import InputError
from samebits.pr.branch import Branch

# A URL, or scp's form of one. A folder has no owner.
_OWNER = re.compile(r"(?:\w+://[^/]+/|[^/]+:/?)(?:.+/)?(?P<owner>[\w.-]+)/[^/]+/?")


@dataclass(frozen=True)
class Fork:
    branch: Branch
    location: str  # A remote's name, or a URL.
    url: str
    owner: str

    @classmethod
    def of(cls, branch: Branch, location: str | None, login: str) -> "Fork":
        """With no location, the checkout's one remote that `login` owns."""
        with branch.repository.git() as run:
            urls = {name: run.config(f"remote.{name}.url") for name in run.remote().split()}
        if location is None:
            own = [name for name, url in urls.items() if _owner(url).lower() == login.lower()]
            if len(own) != 1:
                raise InputError(
                    f"{branch.repository.root} has {len(own)} remotes that belong to {login}.",
                    "Name your fork with --fork, as a remote or a URL.",
                )
            location = own[0]
        url = urls.get(location, location)
        return cls(branch, location, hidden(url), _owner(url) or login)

    @property
    def _sent(self) -> str:
        """Outlasts the reflog, since a review can take months."""
        return f"refs/samebits/sent/{digests.of_value(self.url)[:12]}/{self.branch.patch}"

    def lease(self, replace: str | None) -> str:
        """The fork's commit, if the branch has ever held it or the user names it. Or else ""."""
        repository, ref = self.branch.repository, self.branch.ref
        with repository.git(GIT_TERMINAL_PROMPT="1") as run:
            listed = str(run.ls_remote("--", self.location, ref)).splitlines()
            held = [ref, *run.rev_list("--walk-reflogs", ref, "--").split()]
        theirs = next((commit for commit, name in map(str.split, listed) if name == ref), "")
        if (
            not theirs
            or theirs == repository.resolve(self._sent)
            or theirs[:10] == (replace or "")[:10]
        ):
            return theirs
        if repository.resolve(theirs) and any(repository.contains(tip, theirs) for tip in held):
            return theirs
        raise InputError(
            f"{self.branch.name} in {self.url} is at {theirs[:10]}, which your branch never had.",
            "Nothing was sent. Cherry-pick its new commits onto your branch and prepare again. "
            f"Then send with --replace={theirs[:10]}.",
        )

    def push(self, tip: str, lease: str) -> None:
        ref = self.branch.ref
        options = ["--quiet", "--no-follow-tags", f"--force-with-lease={ref}:{lease}"]
        with self.branch.repository.git(GIT_TERMINAL_PROMPT="1") as run:
            run.push(*options, "--", self.location, f"{tip}:{ref}")
            run.update_ref(self._sent, tip)


def _owner(url: str) -> str:
    found = None if url.startswith("file:") else _OWNER.fullmatch(url)
    return found["owner"] if found else ""
