"""Runs git. A commit in samebits' name is the same whoever makes it, and whenever."""

import functools
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import git
from git import Git

from samebits.base.errors import InputError, ToolError
from samebits.building.apply.plan import Commit, Reader

EMAIL = "samebits@invalid"

_AUTHOR = {"NAME": "samebits", "EMAIL": EMAIL, "DATE": "2000-01-01T00:00:00Z"}
_OUR_IDENTITY = {
    f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in _AUTHOR.items()
}
_OURSELVES = f"samebits <{EMAIL}> 946684800 +0000"  # The same, as fast-import spells it.
_UNSAVED = "refs/samebits/unsaved"
_ALWAYS = {
    "GIT_OPTIONAL_LOCKS": "0",  # Otherwise `git status` rewrites the index.
    "GIT_TERMINAL_PROMPT": "0",
}
_NO_SETTINGS = {
    "HOME": os.devnull,
    "XDG_CONFIG_HOME": os.devnull,
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_PARAMETERS": "",
}
_OVERRIDES = [
    f"core.hooksPath={os.devnull}",
    "i18n.commitEncoding=UTF-8",
    "gc.auto=0",
    "user.useConfigOnly=true",
]
# A hook that runs us has these set, for a repository that is not the one that we mean.
_REDIRECTIONS = ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "NAMESPACE")


@dataclass(frozen=True)
class Repository:
    root: Path
    # A checkout needs them, for its credentials, mirrors and line endings. Hooks never run.
    has_users_settings: bool = False
    commits_as_user: bool = False

    @contextmanager
    def git(self, **variables: str) -> Iterator[Git]:
        for name in _REDIRECTIONS:
            os.environ.pop(f"GIT_{name}", None)
        run = Git(self.root)
        run.set_persistent_git_options(c=_OVERRIDES)
        run.update_environment(
            **_ALWAYS,
            **({} if self.commits_as_user else _OUR_IDENTITY),
            **({} if self.has_users_settings else _NO_SETTINGS),
            GIT_CEILING_DIRECTORIES=str(self.root.resolve().parent),
        )
        run.update_environment(**variables)
        try:
            yield run
        except git.GitCommandNotFound:
            raise ToolError("git is not on PATH.", "Install git.") from None
        except git.GitCommandError as error:
            said = str(error.stderr).strip().removeprefix("stderr: '").removesuffix("'")
            raise ToolError(f"git failed in {self.root}:\n  {said}") from None

    def resolve(self, revision: str) -> str | None:
        with self.git() as run:
            found = run.rev_parse("-q", "--verify", f"{revision}^{{commit}}", with_exceptions=False)
        return str(found) or None

    def reader(self, revision: str) -> Reader:
        """Of files as they were committed, with no filter or change of line endings."""
        present = self._modes(revision)

        @functools.cache
        def read(path: str) -> str | None:
            if not present.get(path, "").startswith("100"):
                return None
            with self.git() as run:
                raw = {"stdout_as_string": False, "strip_newline_in_stdout": False}
                data: bytes = run.cat_file("blob", f"{revision}:{path}", **raw)
            try:
                return data.decode()
            except UnicodeDecodeError:
                raise InputError(f"{path} in {self.root} is not UTF-8 text.") from None

        return read

    def commit(self, base: str, commits: Sequence[Commit]) -> str:
        """In samebits' name, and returns the last. It touches no file, index or branch."""
        modes, parent = self._modes(base), f"{base}^0"
        with tempfile.TemporaryFile() as stream, self.git() as run:
            for number, commit in enumerate(commits, 1):
                stream.write(
                    f"commit {_UNSAVED}\nmark :{number}\ncommitter {_OURSELVES}\n".encode()
                )
                stream.write(_data(commit.message) + f"from {parent}\n".encode())
                for path, text in commit.files.items():
                    stream.write(f"M {modes.get(path, 644)} inline {path}\n".encode() + _data(text))
                parent = f":{number}"
            # A branch that is reset to nothing is never written.
            stream.write(f"get-mark {parent}\nreset {_UNSAVED}\n".encode())
            stream.seek(0)
            return str(run.fast_import("--quiet", istream=stream)) if commits else base

    def commit_tree(self, run: Git, tree: str, parent: str, message: str) -> str:
        signs = self.commits_as_user and run.config(
            "--bool", "commit.gpgSign", with_exceptions=False
        )
        signing = "--gpg-sign" if signs == "true" else "--no-gpg-sign"
        return str(run.commit_tree(signing, "-p", parent, "-m", message, tree))

    def tree_of(self, commit: str) -> str:
        with self.git() as run:
            return str(run.rev_parse(f"{commit}^{{tree}}"))

    def worktree_of(self, branch: str) -> Path | None:
        with self.git() as run:
            for entry in run.worktree("list", "--porcelain").split("\n\n"):
                first, *others = entry.splitlines()
                if f"branch refs/heads/{branch}" in others:
                    folder = Path(first.removeprefix("worktree "))
                    if folder.exists():
                        return folder.resolve()
                    raise InputError(
                        f"The branch {branch} is checked out in {folder}, which is gone.",
                        "Nothing was changed. If it moved, run `git worktree repair` in it. "
                        f"If it was deleted, run `git worktree prune` in {self.root}.",
                    )
        return None

    def _modes(self, revision: str) -> dict[str, str]:
        with self.git() as run:
            entries = run.ls_tree("-r", "-z", revision).split("\0")
        return {entry.partition("\t")[2]: entry[:6] for entry in entries}

    def is_ours(self, base: str, tip: str) -> bool:
        """An amended commit keeps its author, but not its committer."""
        with self.git() as run:
            return set(
                run.log("--no-show-signature", "--format=%ce", f"{base}..{tip}").split()
            ) <= {EMAIL}

    def log(self, base: str, tip: str = "HEAD") -> list[str]:
        with self.git() as run:
            text = run.log("--no-show-signature", "--reverse", "--format=%h %s", f"{base}..{tip}")
        return str(text).splitlines()


def _data(text: str) -> bytes:
    return b"data %d\n%s\n" % (len(text.encode()), text.encode())
