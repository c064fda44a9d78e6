"""The user's fork, and pushing a branch to it without losing what others put there."""

import re
from dataclasses import dataclass

from samebits.base.credentials import hidden
from samebits.base.errors import InputError
from samebits.shipping.pr.branch import Branch, Series

_SHOWN_COMMITS = 10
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
    def repository(self) -> str:
        """As OWNER/NAME."""
        return f"{self.owner}/{self.url.rstrip('/').rpartition('/')[2].removesuffix('.git')}"

    def lease(self, series: Series, replace: str | None) -> str:
        """The fork's commit, or "". Refuses if pushing over it would drop anybody's work."""
        ref = self.branch.ref
        with self.branch.repository.git(GIT_TERMINAL_PROMPT="1") as run:
            listed = str(run.ls_remote("--", self.location, ref)).splitlines()
            theirs = next((commit for commit, name in map(str.split, listed) if name == ref), "")
            if not theirs or theirs[:10] == (replace or "")[:10]:
                return theirs
            if self.branch.repository.resolve(theirs) is None:
                run.fetch("--quiet", "--no-tags", "--refmap=", "--", self.location, ref)
        if lost := self.branch.lacks(series, theirs):
            heading = f"{self.branch.name} in {self.url} has commits that your branch lacks:"
            raise InputError(
                "\n  ".join([heading, *lost[:_SHOWN_COMMITS]]),
                "Nothing was sent. Cherry-pick them and prepare again, "
                f"or drop them with --replace={theirs[:10]}.",
            )
        return theirs

    def push(self, tip: str, lease: str) -> None:
        ref = self.branch.ref
        options = ["--quiet", "--no-follow-tags", f"--force-with-lease={ref}:{lease}"]
        with self.branch.repository.git(GIT_TERMINAL_PROMPT="1") as run:
            run.push(*options, "--", self.location, f"{tip}:{ref}")


def _owner(url: str) -> str:
    found = None if url.startswith("file:") else _OWNER.fullmatch(url)
    return found["owner"] if found else ""
