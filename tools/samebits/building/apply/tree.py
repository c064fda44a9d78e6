"""A git repository of our own, of a stock wheel's Python sources and headers."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from samebits.base import files
from samebits.base.errors import InputError, ToolError
from samebits.building.apply.plan import Commit, plan
from samebits.building.apply.repository import EMAIL, Repository
from samebits.building.render.patch import RenderedPatch
from samebits.model.release.layout import Layout

STOCK = "stock"
BRANCH = "samebits"
SERIES = "series"

_SETTINGS = {"core.compression": "1", "gc.auto": "0", "maintenance.auto": "false"}


@dataclass(frozen=True)
class Tree:
    """The tag `stock` holds upstream's files, and the branch `samebits` the patches."""

    root: Path

    @classmethod
    def create(cls, root: Path, wheel: Path) -> "Tree":
        layout = Layout.of(wheel)
        with zipfile.ZipFile(wheel) as archive:
            for member in archive.infolist():
                if (path := layout.path(member.filename)) and _is_source(path):
                    member.filename = path
                    archive.extract(member, root)
        return cls.of_folder(root, _stock_subject(wheel.name))

    @classmethod
    def of_folder(cls, root: Path, subject: str) -> "Tree":
        with Repository(root).git() as run:
            run.init("--template=")
            run.symbolic_ref("HEAD", f"refs/heads/{BRANCH}")
            for name, value in _SETTINGS.items():
                run.config(name, value)
            files.write_all(root, {".git/info/exclude": f"/{SERIES}/\n"})
            run.add("--all", "--force")
            run.commit("--quiet", "--allow-empty", message=subject)
            run.tag(STOCK)
        return cls(root)

    @property
    def _repository(self) -> Repository:
        return Repository(self.root)

    def apply(self, patches: Sequence[RenderedPatch]) -> list[Commit]:
        """Replaces whatever follows `stock`. The same patches always give the same commits."""
        commits = plan(patches, self._repository.reader(STOCK))
        tip = self._repository.commit(STOCK, commits)
        with self._repository.git() as run:
            run.reset("--hard", "--quiet", tip)
        return commits

    def export_series(self, folder: Path) -> list[Path]:
        """Replaces the patches that samebits wrote there before, and no others."""
        for old in folder.glob("[0-9][0-9][0-9][0-9]-*.patch"):
            if f"<{EMAIL}>".encode() in old.read_bytes()[:200]:
                old.unlink()
        stable = ["--zero-commit", "--full-index", "--no-signature"]
        with self._repository.git() as run:
            written = run.format_patch(*stable, "-o", folder.resolve(), STOCK)
        paths = [folder / Path(line).name for line in written.splitlines()]
        # Of a patch that changes nothing. `git am` would refuse the whole series for it.
        for empty in [path for path in paths if not path.stat().st_size]:
            empty.unlink()
        return [path for path in paths if path.exists()]

    def log(self) -> list[str]:
        return self._repository.log(STOCK)

    def is_usable(self) -> bool:
        """False after a git that was killed. Only for a tree that nothing else is using."""
        if any((self.root / ".git").glob("*.lock")) or any(self.root.glob(".git/refs/**/*.lock")):
            return False
        try:
            with self._repository.git() as run:
                run.diff("--cached", "--shortstat", STOCK)
        except ToolError:
            return False
        return True

    def require_disposable(self, wheel_name: str) -> None:
        """Refuses a folder in which `apply` would lose somebody's work."""
        remedy = "Nothing was changed. Name a new or empty folder with --out."
        if not (self.root / ".git").is_dir():
            raise InputError(f"{self.root} is not a tree that samebits made.", remedy)
        with self._repository.git() as run:
            stock = run.log("-1", "--format=%s", f"refs/tags/{STOCK}", with_exceptions=False)
            if stock != _stock_subject(wheel_name):
                raise InputError(f"{self.root} is not a tree of {wheel_name}.", remedy)
            on_branch = run.rev_parse("--abbrev-ref", "HEAD") == BRANCH
            is_clean = on_branch and not run.status("--porcelain")
        if not (is_clean and self._repository.is_ours(STOCK, "HEAD")):
            raise InputError(f"{self.root} holds changes that samebits did not make.", remedy)


def _stock_subject(wheel_name: str) -> str:
    return f"Sources and headers of {wheel_name}"


def _is_source(path: str) -> bool:
    return path.startswith("tensorflow/include/") or path.endswith(".py")
