"""One commit of TensorFlow's repository, which is read from git and never from working files."""

import re
from dataclasses import dataclass
from pathlib import Path

from packaging.version import InvalidVersion, Version

from samebits.base.errors import InputError
from samebits.building.apply.plan import Reader
from samebits.building.apply.repository import Repository
from samebits.model.release.wanted import Wanted

# Where each generation states its version. The groups are joined by dots, and then any suffix.
_VERSIONS = {
    "tensorflow/tf_version.bzl": [r'^TF_VERSION = "(.+)"'],
    "tensorflow/core/public/version.h": [
        rf"^#define TF_{part}_VERSION (\d+)" for part in ("MAJOR", "MINOR", "PATCH")
    ],
    "tensorflow/tensorflow.bzl": [r'^VERSION = "(.+)"'],
}
_SUFFIX = re.compile(r'^#define TF_VERSION_SUFFIX "(-?(?:rc|alpha|beta|dev)\d*)"', re.MULTILINE)


@dataclass(frozen=True)
class Checkout:
    repository: Repository
    commit: str
    version: Version
    name: str  # As the user knows it.
    read: Reader

    @classmethod
    def at(cls, repository: Repository, commit: str, name: str) -> "Checkout":
        read = repository.reader(commit)
        version = _version(read)
        if version is None:
            raise InputError(
                f"{name} is not TensorFlow: commit {commit[:10]} defines no version.",
                f"TensorFlow defines it in {' or '.join(list(_VERSIONS)[:2])}.",
            )
        return cls(repository, commit, version, name, read)

    @classmethod
    def in_folder(cls, folder: Path) -> "Checkout":
        repository = repository_in(folder)
        commit = repository.resolve("HEAD")
        if commit is None:
            raise InputError(f"{folder} has no commit yet.", "Commit its files first.")
        return cls.at(repository, commit, str(folder))

    @property
    def name_in_paths(self) -> str:
        return f"{self.version}-{self.commit[:10]}"

    def require(self, wanted: Wanted | None) -> None:
        """A checkout of a dev version states only the release that it leads to."""
        if wanted is None or wanted.version is None:
            return
        width = 2 if wanted.kind == "line" else 3
        if wanted.version.release[:width] != self.version.release[:width]:
            raise InputError(
                f"{self.name} is TensorFlow {self.version}, and not {wanted}.",
                "Check out that version, or leave the version out to use the checkout's.",
            )

    def uncommitted(self) -> list[str]:
        with self.repository.git() as run:
            status = run.status("--porcelain", "--untracked-files=no")
        return [line[3:] for line in status.splitlines()]


def repository_in(folder: Path) -> Repository:
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    if not (folder / ".git").exists():
        has_sources = any((folder / path).is_file() for path in _VERSIONS)
        raise InputError(
            f"{folder} is not the top of a git checkout of TensorFlow.",
            "To use these sources, run `git init`, `git add -A` and `git commit` there."
            if has_sources
            else "Name the folder that contains .git and configure.py, or a URL.",
        )
    repository = Repository(folder, has_users_settings=True)
    with repository.git() as run:
        run.rev_parse("--git-dir")  # Git says why, if it will not use this repository.
    return repository


def _version(read: Reader) -> Version | None:
    for path, patterns in _VERSIONS.items():
        text = read(path) or ""
        found = [re.search(pattern, text, re.MULTILINE) for pattern in patterns]
        if all(found):
            suffix = _SUFFIX.search(text)
            number = ".".join(match[1] for match in found if match)
            try:
                return Version(number + (suffix[1] if suffix else ""))
            except InvalidVersion:
                return None
    return None
