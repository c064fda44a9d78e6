"""Opens an index's folder: for one writer at a time, or for any number of readers."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from samebits.base import documents, progress
from samebits.base.errors import InputError, ToolError
from samebits.shipping.index.journal import PRIVATE, Journal
from samebits.shipping.index.ledger import LEDGER, MAX_MEBIBYTES, Entry, Ledger

# At the top of a folder, these are no part of what it publishes.
UNPUBLISHED = {PRIVATE, "lost+found"}


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def journal(self) -> Journal:
        return Journal(self.root)

    @property
    def _lock(self) -> Path:
        return self.root / PRIVATE / "lock"

    @contextmanager
    def reading(self) -> Iterator[Ledger]:
        """Writes nothing, so it suits a read-only copy too."""
        self._require_index()
        with ExitStack() as stack:
            with suppress(FileNotFoundError):
                self._wait_for(stack.enter_context(self._lock.open()), fcntl.LOCK_SH)
            yield self._ledger()

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[tuple[Entry, ...]]:
        """Completes what a killed writer began, and yields the wheels that are published."""
        if not (create and self._is_unused()):
            self._require_index()
        with self._open_lock() as lock:
            self._wait_for(lock, fcntl.LOCK_EX)
            try:
                # Before anything moves, in case a later samebits left it in another format.
                wheels = self._ledger().wheels if self._has_ledger() else ()
                self.journal.recover()
                yield wheels
            except OSError as error:
                raise ToolError(
                    f"Could not change the index {self.root}: {error}",
                    "The published files are intact. Fix the cause, and run the command again.",
                ) from None

    def _is_unused(self) -> bool:
        if not self.root.is_dir():
            return True
        return all(path.name in UNPUBLISHED for path in self.root.iterdir())

    def _has_ledger(self) -> bool:
        # The first ledger may be moving into place right now, so look there last.
        return self.journal.current(LEDGER).exists() or (self.root / LEDGER).exists()

    def _require_index(self) -> None:
        if self._has_ledger():
            return
        if self._is_unused():
            raise InputError(f"There is no index in {self.root}.", "Add a wheel to create one.")
        raise InputError(
            f"{self.root} is not empty, and is not an index: it has no {LEDGER}.",
            "Point --index at an existing index, or at a new or empty folder.",
        )

    def _ledger(self) -> Ledger:
        return documents.load_json(self.journal.current(LEDGER), Ledger, MAX_MEBIBYTES)

    def _open_lock(self) -> IO[str]:
        try:
            self._lock.parent.mkdir(parents=True, exist_ok=True)
            if not all(os.access(path, os.W_OK) for path in (self.root, self._lock.parent)):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            return self._lock.open("a")
        except OSError as error:
            cause = f"Cannot write in {self.root}: {error.strerror}."
            raise InputError(cause, "Name another folder with --index.") from None

    def _wait_for(self, lock: IO[str], mode: int) -> None:
        try:
            fcntl.flock(lock, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            with progress.step(f"Waiting for another samebits that is using {self.root}"):
                fcntl.flock(lock, mode)
