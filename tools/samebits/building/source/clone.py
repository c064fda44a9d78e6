"""The cache's own clone of a folder or a URL. It has one commit, and the build's files."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.version import InvalidVersion, Version

from samebits.base import credentials, digests, progress
from samebits.base.cache import Cache
from samebits.base.errors import InputError
from samebits.building.apply.repository import Repository
from samebits.building.source.checkout import Checkout
from samebits.model.release.wanted import Wanted

_URL = re.compile(r"[a-z][a-z0-9+]*://|[\w.-]+@[\w.-]+:")
# As a browser shows a tag or a branch, or after a #.
_WITH_REF = re.compile(r"(?P<url>.+?)(?:#|(?:/-)?/tree/|/releases/tag/)(?P<ref>\w[\w./-]*?)/?")
_FETCHED = "refs/fetched/tip"


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


@dataclass(frozen=True)
class Clone:
    key: str
    checkout: Checkout

    @classmethod
    def of(cls, cache: Cache, location: str, wanted: Wanted | None, ref: str = "HEAD") -> "Clone":
        """Of a folder's `ref`, or of the tag of a URL that is wanted."""
        name = credentials.hidden(location)
        key = f"source-{digests.of_value([name, str(wanted) if is_url(location) else ''])[:12]}"
        repository = Repository(cache.entry("sources", key, _initialize), has_users_settings=True)
        with cache.lock(f"build-{key}"):
            # Nothing else is using it, so these are from a git that was killed.
            for stale in repository.root.glob(".git/*.lock"):
                stale.unlink()
            if is_url(location) and cache.offline:
                if repository.resolve(_FETCHED) is None:
                    cache.require_online(name)
            else:
                _fetch(repository, location, wanted, ref)
            commit = repository.resolve(_FETCHED)
        assert commit
        return cls(key, Checkout.at(repository, commit, name))

    def check_out(self, commit: str) -> Path:
        """Files that did not change keep their times, so Bazel does not read them again."""
        with self.checkout.repository.git() as run:
            run.checkout("--quiet", "--force", "-B", "samebits", commit)
        return self.checkout.repository.root


def pick_tag(tags: Iterable[str], wanted: Wanted) -> str | None:
    versions = {}
    for tag in tags:
        with suppress(InvalidVersion):
            versions[Version(tag)] = tag
    admitted = filter(wanted.admits, versions)
    newest = max(admitted, key=lambda found: (not found.is_prerelease, found), default=None)
    return None if newest is None else versions[newest]


def _initialize(folder: Path) -> None:
    with Repository(folder).git() as run:
        run.init("--template=")
        run.config("core.autocrlf", "false")


def _fetch(repository: Repository, location: str, wanted: Wanted | None, ref: str) -> None:
    name = credentials.hidden(location)
    with progress.step(f"Fetching {name}"), repository.git() as run:
        if is_url(location) and (found := _WITH_REF.fullmatch(location)):
            location, ref = found["url"], found["ref"]
        elif is_url(location) and wanted and wanted.kind != "nightly":
            listed = str(run.ls_remote("--tags", "--refs", "--", location)).splitlines()
            tag = pick_tag((line.rpartition("refs/tags/")[2] for line in listed), wanted)
            if tag is None:
                remedy = "Name a tag, a branch or a full commit id after the URL, as in URL#r2.3."
                raise InputError(f"{name} has no tag for TensorFlow {wanted}.", remedy)
            ref = f"refs/tags/{tag}"
        options = ["--quiet", "--depth=1", "--no-tags", "--no-write-fetch-head"]
        if not is_url(location) and _is_partial(Path(location)):
            remedy = "Build from its URL, or from a clone that was made without --filter."
            raise InputError(f"{name} is a partial clone, which lacks some files.", remedy)
        run.fetch(*options, "--", location, f"+{ref}:{_FETCHED}")


def _is_partial(folder: Path) -> bool:
    """A sparse one, since a full working tree fetches all that is needed."""
    with Repository(folder, has_users_settings=True).git() as run:
        return "\n?" in run.rev_list("--objects", "--missing=print", "--no-walk", "HEAD")
