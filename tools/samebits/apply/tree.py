"""A git repository of a stock wheel's Python sources and headers."""

import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import git

from samebits import files
from samebits.apply.plan import Commit, plan
from samebits.errors import InputError, ToolError
from samebits.render.patch_set import RenderedPatch

STOCK = "stock"
BRANCH = "samebits"
SERIES = "series"

_AUTHOR = {"NAME": "samebits", "EMAIL": "samebits@invalid", "DATE": "2000-01-01T00:00:00Z"}
_SETTINGS = {"core.compression": "1", "gc.auto": "0", "maintenance.auto": "false"}


@dataclass(frozen=True)
class Tree:
    """The tag `stock` holds the wheel's files, and the branch `samebits` the patches."""

    root: Path

    @classmethod
    def create(cls, root: Path, wheel: Path) -> "Tree":
        tree = cls(root)
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(root, [name for name in archive.namelist() if _is_source(name)])
        with tree._git() as run:
            run.init("--template=")
            run.symbolic_ref("HEAD", f"refs/heads/{BRANCH}")
            for name, value in _SETTINGS.items():
                run.config(name, value)
            files.write_all(root, {".git/info/exclude": f"/{SERIES}/\n"})
            run.add("--all", "--force")
            run.commit("--quiet", message=_stock_subject(wheel.name))
            run.tag(STOCK)
        return tree

    def apply(self, patches: Sequence[RenderedPatch]) -> list[Commit]:
        """Replaces whatever follows `stock`. The same patches always give the same commits."""
        commits = plan(patches, self._stock_text)
        with self._git() as run:
            run.reset("--hard", "--quiet", STOCK)
            for commit in commits:
                files.write_all(self.root, commit.files)
                run.add("--force", "--", *commit.files)
                run.commit("--quiet", "--allow-empty", "--cleanup=verbatim", message=commit.message)
        return commits

    def export_series(self) -> None:
        with self._git() as run:
            for old in (self.root / SERIES).glob("[0-9][0-9][0-9][0-9]-*.patch"):
                old.unlink()
            run.format_patch("--zero-commit", "--full-index", "--no-signature", "-o", SERIES, STOCK)

    def log(self) -> list[str]:
        with self._git() as run:
            return str(run.log("--reverse", "--format=%h %s", f"{STOCK}..")).splitlines()

    def is_usable(self) -> bool:
        """False after a git that was killed. Only for a tree that nothing else is using."""
        if any((self.root / ".git").glob("*.lock")) or any(self.root.glob(".git/refs/**/*.lock")):
            return False
        try:
            with self._git() as run:
                run.diff("--cached", "--shortstat", STOCK)
        except ToolError:
            return False
        return True

    def require_disposable(self, wheel_name: str) -> None:
        """Refuses a folder in which `apply` would lose somebody's work."""
        remedy = "Nothing was changed. Name a new or empty folder with --out."
        if not (self.root / ".git").is_dir():
            raise InputError(f"{self.root} is not a tree that samebits made.", remedy)
        with self._git() as run:
            stock = run.log("-1", "--format=%s", f"refs/tags/{STOCK}", with_exceptions=False)
            if stock != _stock_subject(wheel_name):
                raise InputError(f"{self.root} is not a tree of {wheel_name}.", remedy)
            # An amended commit keeps its author, but not its committer.
            committers = set(run.log("--format=%ce", f"{STOCK}..").split())
            on_branch = run.rev_parse("--abbrev-ref", "HEAD") == BRANCH
            if run.status("--porcelain") or committers - {_AUTHOR["EMAIL"]} or not on_branch:
                raise InputError(f"{self.root} holds changes that samebits did not make.", remedy)

    def _stock_text(self, path: str) -> str | None:
        with self._git() as run:
            if not run.ls_tree(STOCK, "--", path):
                return None
            return str(run.cat_file("blob", f"{STOCK}:{path}", strip_newline_in_stdout=False))

    @contextmanager
    def _git(self) -> Iterator[git.Git]:
        """Git with none of the user's settings, hooks or identity, even when run from a hook."""
        dot_git = self.root.resolve() / ".git"
        run = git.Git(self.root)
        run.update_environment(
            HOME=os.devnull,
            XDG_CONFIG_HOME=os.devnull,
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_CONFIG_NOSYSTEM="1",
            GIT_CONFIG_COUNT="0",
            GIT_CONFIG_PARAMETERS="",
            GIT_DIR=str(dot_git),
            GIT_WORK_TREE=str(dot_git.parent),
            GIT_INDEX_FILE=str(dot_git / "index"),
            **{f"GIT_{who}_{k}": v for who in ("AUTHOR", "COMMITTER") for k, v in _AUTHOR.items()},
        )
        try:
            yield run
        except git.GitCommandNotFound:
            raise ToolError("git is not on PATH.", "Install git.") from None
        except git.GitCommandError as error:
            raise ToolError(f"git failed in {self.root}:{error.stderr}") from None


def _stock_subject(wheel_name: str) -> str:
    return f"Sources and headers of {wheel_name}"


def _is_source(member: str) -> bool:
    is_header = member.startswith("tensorflow/include/")
    return is_header or (member.startswith("tensorflow/") and member.endswith(".py"))
