"""Changes many files of a folder as one step, with nothing but renames.

A change is written to `staging`, which is thrown away after a crash. Renaming that to `pending`
commits it. Its files then move into place one by one, and after a crash the next writer moves
the rest. The caller holds the lock.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from samebits.base import files
from samebits.shipping.index.ledger import LEDGER

PRIVATE = ".samebits"


@dataclass(frozen=True)
class Journal:
    root: Path

    @property
    def _staging(self) -> Path:
        return self.root / PRIVATE / "staging"

    @property
    def _pending(self) -> Path:
        return self.root / PRIVATE / "pending"

    @property
    def is_unfinished(self) -> bool:
        return self._pending.exists()

    def current(self, name: str) -> Path:
        """Where the last committed version of a file is now."""
        return self._pending / name if (self._pending / name).exists() else self.root / name

    @contextmanager
    def change(self) -> Iterator[Path]:
        """Yields an empty folder, whose files are laid over the root if the block succeeds."""
        self._staging.mkdir()
        try:
            yield self._staging
            for path in [*self._staging.rglob("*"), self._staging]:
                _sync(path)
            self._staging.rename(self._pending)
            _sync(self._pending.parent)
        finally:
            self.recover()

    def recover(self) -> None:
        files.remove(self._staging)
        if not self.is_unfinished:
            return
        waiting = [p.relative_to(self._pending) for p in self._pending.rglob("*") if p.is_file()]
        for name in sorted(waiting, key=_after_what_it_names):
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self._pending / name).replace(self.root / name)
            for folder in name.parents:
                _sync(self.root / folder)
        files.remove(self._pending)


def _after_what_it_names(name: Path) -> tuple[bool, bool, int, Path]:
    """Readers take no lock, so no page may arrive before a file or a page that it links to."""
    return name.name == LEDGER, name.stem == "index", -len(name.parts), name


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
