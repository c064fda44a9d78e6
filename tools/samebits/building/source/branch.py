"""Puts the patches on a branch of the user's repository, in a worktree of its own."""

from dataclasses import dataclass
from pathlib import Path

from samebits.base.errors import InputError
from samebits.building.apply.repository import Repository
from samebits.building.source.checkout import Checkout

_UNCHANGED = "Nothing was changed."


@dataclass(frozen=True)
class Branch:
    checkout: Checkout
    tip: str

    @property
    def name(self) -> str:
        return f"samebits/{self.checkout.name_in_paths}"

    def check_out(self, folder: Path) -> None:
        """Moves an earlier branch of this name, unless somebody has worked on it."""
        repository = self.checkout.repository
        earlier = repository.resolve(f"refs/heads/{self.name}")
        if earlier and not repository.is_ours(self.checkout.commit, earlier):
            raise InputError(
                f"The branch {self.name} has commits that samebits did not make.",
                f"{_UNCHANGED} Rename it with `git branch -m`, and name another folder with --out.",
            )
        holder = repository.worktree_of(self.name)
        if holder is None:
            self._add(folder)
        elif holder != folder.resolve():
            raise InputError(
                f"The branch {self.name} is checked out in {holder}.",
                f"{_UNCHANGED} Name that folder with --out, or run `git worktree remove` on it.",
            )
        elif earlier != self.tip:
            with Repository(holder, has_users_settings=True).git() as run:
                if run.status("--porcelain", "--untracked-files=normal"):
                    remedy = f"{_UNCHANGED} Commit or remove them."
                    raise InputError(f"{folder} has changes that samebits did not make.", remedy)
                run.reset("--keep", "--quiet", self.tip)

    def _add(self, folder: Path) -> None:
        if folder.exists() and any(folder.iterdir()):
            remedy = f"{_UNCHANGED} Name a new or empty folder with --out."
            raise InputError(f"{folder} is not a worktree of {self.name}.", remedy)
        with self.checkout.repository.git() as run:
            run.worktree("add", "--quiet", "-B", self.name, "--", folder.resolve(), self.tip)
