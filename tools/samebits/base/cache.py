"""The user's cache folder. Whatever is in it under its final name is complete."""

import fcntl
import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from samebits.base import files, progress
from samebits.base.errors import ToolError


@dataclass(frozen=True)
class Cache:
    root: Path
    offline: bool = False

    @classmethod
    def of_user(cls, offline: bool = False) -> "Cache":
        folder = os.environ.get("SAMEBITS_CACHE") or platformdirs.user_cache_dir("samebits")
        return cls(Path(folder).expanduser().resolve(), offline)

    def path(self, kind: str, name: str) -> Path:
        if not (self.root / "locks").exists():
            self._initialize()
        (self.root / kind).mkdir(exist_ok=True)
        return self.root / kind / name

    @property
    def foreign_names(self) -> list[str]:
        """What the folder held before it became a cache, and still does."""
        note = self.path("locks", "earlier-tenants")
        names = note.read_text().splitlines() if note.exists() else []
        return [name for name in names if (self.root / name).exists()]

    def _initialize(self) -> None:
        """`locks` comes first, so whatever is there without it is not ours."""
        self.root.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in self.root.glob("[!.]*")} - {"lost+found"}
        (self.root / "locks").mkdir(exist_ok=True)
        if names and "locks" not in names:
            (self.root / "locks" / "earlier-tenants").write_text("\n".join(sorted(names)))

    def log(self, name: str) -> Path:
        return self.path("logs", f"{name}.log")

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        lock = FileLock(self.path("locks", name))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            with progress.step(f"Waiting for another samebits process to release the lock {name}"):
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def in_use(self, *, alone: bool = False) -> Iterator[None]:
        """Any number of commands share the cache. Pruning waits to have it alone."""
        mode = fcntl.LOCK_EX if alone else fcntl.LOCK_SH
        with self.path("locks", "in-use").open("a") as file:
            try:
                fcntl.flock(file, mode | fcntl.LOCK_NB)
            except BlockingIOError:
                with progress.step("Waiting for another samebits process that is using the cache"):
                    fcntl.flock(file, mode)
            yield

    def entry(
        self,
        kind: str,
        name: str,
        fill: Callable[[Path], object],
        intact: Callable[[Path], bool] = Path.exists,
    ) -> Path:
        """Returns a folder. If it is missing or damaged, `fill` first makes it, elsewhere."""
        folder = self.path(kind, name)
        with self.lock(f"{kind}-{name}"):
            if not (folder.exists() and intact(folder)):
                files.remove_abandoned(folder)
                files.remove(folder)
                with files.staged(folder) as staging:
                    staging.mkdir()
                    fill(staging)
            os.utime(folder)  # When it was last used.
        return folder

    def download(
        self,
        kind: str,
        name: str,
        fill: Callable[[Path], object],
        intact: Callable[[Path], bool] = Path.exists,
        *,
        what: str,
    ) -> Path:
        """An entry whose `fill` needs the network."""

        def fill_if_online(folder: Path) -> None:
            self.require_online(what)
            fill(folder)

        return self.entry(kind, name, fill_if_online, intact)

    def require_online(self, what: str) -> None:
        if self.offline:
            raise ToolError(
                f"This run is offline, and {self.root} does not have {what}.",
                "While online, run `samebits fetch` with the same version and options.",
            )

    @contextmanager
    def scratch(self, name: str) -> Iterator[Path]:
        """An empty folder that is removed afterwards, or by its next user if we are killed."""
        with self.own_folder("scratch", name) as folder:
            try:
                yield folder
            finally:
                files.remove(folder)

    @contextmanager
    def own_folder(self, kind: str, name: str) -> Iterator[Path]:
        """Empties the first of name-0, name-1 and so on that no other samebits is using."""
        for number in itertools.count():
            lock = FileLock(self.path("locks", f"{kind}-{name}-{number}"))
            with suppress(Timeout):
                lock.acquire(blocking=False)
                break
        folder = self.path(kind, f"{name}-{number}")
        try:
            files.remove(folder)
            folder.mkdir(exist_ok=True)
            yield folder
        finally:
            lock.release()
