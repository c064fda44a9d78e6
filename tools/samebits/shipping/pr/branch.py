"""A pull request's branch: one generated commit on master, and then the user's own."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import git

from samebits.base.errors import InputError
from samebits.building.apply.plan import Commit
from samebits.building.apply.repository import Repository

_MASTERS = ("master", "main", "upstream/master", "origin/master", "origin/main")
_MARKERS = "refs/samebits/generated/"
_AUTHOR = {"GIT_AUTHOR_NAME": "%an", "GIT_AUTHOR_EMAIL": "%ae", "GIT_AUTHOR_DATE": "%aI"}


@dataclass(frozen=True)
class Series:
    base: str
    generated: str
    tip: str


@dataclass(frozen=True)
class Branch:
    repository: Repository
    patch: str

    @property
    def name(self) -> str:
        return f"determinism/{self.patch}"

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.name}"

    @property
    def _markers(self) -> str:
        """A ref under this names each commit that we have made. All others are somebody's work."""
        return f"{_MARKERS}{self.patch}/"

    def current(self) -> Series | None:
        tip = self.repository.resolve(self.ref)
        if tip is None:
            return None
        ours = self._generated(f"--merged={tip}")
        with self.repository.git() as run:
            # Master may hold an earlier one, if it was merged and then reverted.
            generated = run.merge_base("--independent", *ours).split()[0] if ours else None
        if generated is None:
            raise self._refusal("was rewritten, or was not made by samebits")
        with self.repository.git() as run:
            if run.rev_list("--merges", f"{generated}..{tip}"):
                raise self._refusal("has a merge commit, which cannot be rebased")
            return Series(run.rev_parse(f"{generated}^"), generated, tip)

    def regenerated(self, old: Series | None, base: str, commit: Commit) -> Series:
        """Adds objects, and moves nothing. If there is nothing new to say, it is `old`."""
        tree = self.repository.tree_of(self.repository.commit(base, [commit]))
        with self.repository.git() as run:
            generated = self.repository.commit_tree(run, tree, base, commit.message)
        if old and self._content(old.generated) == self._content(generated):
            return old
        tip = generated
        with self.repository.git() as run:
            added = run.rev_list("--reverse", f"{old.generated}..{old.tip}") if old else ""
        for own in added.split():
            tip = self._replay(own, tip)
        return Series(base, generated, tip)

    def require_movable(self) -> None:
        with self.repository.git() as run:
            common = self.repository.root / run.rev_parse("--git-common-dir")
        # During a rebase no worktree has the branch checked out.
        rebases = [
            *common.glob("rebase-*/head-name"),
            *common.glob("worktrees/*/rebase-*/head-name"),
        ]
        if any(path.read_text().strip() == self.ref for path in rebases):
            raise InputError(f"{self.name} is being rebased.", "Finish or abort the rebase.")
        if holder := self.repository.worktree_of(self.name):
            with Repository(holder, has_users_settings=True).git() as run:
                if run.status("--porcelain", "--untracked-files=no"):
                    raise InputError(
                        f"{self.name} is checked out in {holder}, with uncommitted changes.",
                        "Nothing was changed. Commit or stash them.",
                    )

    def move(self, old: Series | None, new: Series) -> None:
        """Fails if the branch is no longer at `old`."""
        self.require_movable()
        with self.repository.git() as run:
            run.update_ref(self._markers + new.generated, new.generated)
        holder = self.repository.worktree_of(self.name)
        if holder and old and self.repository.resolve(self.ref) == old.tip:
            with Repository(holder, has_users_settings=True).git() as run:
                run.reset("--keep", "--quiet", new.tip)
        else:
            with self.repository.git() as run:
                reason = ["--create-reflog", "-m", "samebits pr prepare"]
                run.update_ref(*reason, self.ref, new.tip, old.tip if old else "")

    def lacks(self, series: Series, other: str) -> list[str]:
        """The commits of `other` that were not ours, and that `series` has in no form."""
        with self.repository.git() as run:
            kept = run.rev_list(f"{series.base}..{series.tip}").split()
            theirs = run.rev_list("--reverse", f"{series.tip}..{other}").split()
        with self.repository.git() as run:  # Those of the branch that it stacks on, too.
            ours = run.for_each_ref("--format=%(objectname)", _MARKERS).split()
        identity = "%ae %at %s"  # A replay or a cherry-pick keeps these.
        held = {self._show(commit, identity) for commit in kept}
        return [
            self._show(commit, "%h %s")
            for commit in theirs
            if commit not in ours and self._show(commit, identity) not in held
        ]

    def unpublished(self, base: str) -> list[str]:
        """Commits of the user's own master, which the pull request would carry along."""
        with self.repository.git() as run:
            if not run.for_each_ref("--count=1", "refs/remotes"):
                return []
            listed = run.log("--no-show-signature", "--format=%h %s", base, "--not", "--remotes")
        return str(listed).splitlines()

    def range_diff(self, old: Series, new: Series) -> str:
        ranges = [f"{series.base}..{series.tip}" for series in (old, new)]
        with self.repository.git() as run:
            return str(run.range_diff("--no-color", "--creation-factor=100", *ranges))

    def _generated(self, *filters: str) -> list[str]:
        with self.repository.git() as run:
            return str(run.for_each_ref("--format=%(objectname)", *filters, self._markers)).split()

    def _content(self, commit: str) -> str:
        """All but its dates."""
        return self._show(commit, "%T %P %an %ae %B")

    def _show(self, commit: str, format: str) -> str:
        with self.repository.git() as run:
            return str(run.log("-1", "--no-show-signature", f"--format={format}", commit, "--"))

    def _replay(self, commit: str, onto: str) -> str:
        """A cherry-pick with no working tree, since TensorFlow's is slow to check out."""
        author = {variable: self._show(commit, field) for variable, field in _AUTHOR.items()}
        with (
            tempfile.TemporaryDirectory() as folder,
            self.repository.git(GIT_INDEX_FILE=f"{folder}/index", **author) as run,
        ):
            patch = Path(folder, "patch")
            with patch.open("wb") as file:
                run.diff_tree("--binary", "--full-index", f"{commit}^", commit, output_stream=file)
            run.read_tree(onto)
            try:
                if patch.stat().st_size:
                    run.apply("--cached", "--3way", "--whitespace=nowarn", patch)
            except git.GitCommandError:
                subject = self._show(commit, "%h %s")
                raise self._refusal(f"has a commit that no longer applies: {subject}") from None
            tree = run.write_tree("--missing-ok")
            return self.repository.commit_tree(run, tree, onto, self._show(commit, "%B"))

    def _refusal(self, why: str) -> InputError:
        return InputError(
            f"The branch {self.name} {why}.",
            f"Nothing was changed. Keep it with `git branch -m {self.name} NAME`, prepare again, "
            "and cherry-pick your commits.",
        )


def find_master(repository: Repository, name: str | None) -> tuple[str, str]:
    """Its name, and its commit."""
    for candidate in [name] if name else _MASTERS:
        if not candidate.startswith("-") and (commit := repository.resolve(candidate)):
            return candidate, commit
    raise InputError(
        f"{repository.root} has no {name[:200] if name else 'master'}.",
        "Name upstream's master with --base.",
    )


def require_identity(repository: Repository) -> str:
    with repository.git() as run:
        idents = [
            run.var(f"GIT_{who}_IDENT", with_exceptions=False) for who in ("AUTHOR", "COMMITTER")
        ]
    if not all(idents):
        raise InputError(
            "A pull request needs an author, and git has no identity set.",
            "Set user.name and user.email with `git config`, to those that signed the CLA.",
        )
    return str(idents[0]).rsplit(" ", 2)[0]
