"""What the cache holds, and which of it can go."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from samebits.base import files
from samebits.base.cache import Cache
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.base.toolchain.lock import read_lock

# To have these again takes the network. The others are only built again.
_DOWNLOADED = {"answers", "dependencies", "downloads", "sources", "stock", "toolchains"}
_BUILT = {"bazel", "frameworks", "logs", "receipts", "scratch", "simulator", "trees", "workspaces"}
_BUILT |= {"environments"}
_LINE = re.compile(r"(?:^|-)(\d+\.\d+)[.-](?!json)")  # An answer ends with a Python.


@dataclass(frozen=True)
class Entry:
    path: Path
    size: int
    last_used: datetime
    is_outdated: bool  # A toolchain of an earlier lock, or what a killed command left.

    @property
    def kind(self) -> str:
        return self.path.parent.name

    @property
    def is_download(self) -> bool:
        # Bazel keeps a checkout's dependencies beside its output.
        is_checkouts = self.kind == "bazel" and self.path.name.startswith("source-")
        return (self.kind in _DOWNLOADED or is_checkouts) and not self.is_outdated

    @property
    def line(self) -> str | None:
        found = None if self.kind in ("toolchains", "logs") else _LINE.search(self.path.name)
        return found[1] if found else None


def entries(project: Project, cache: Cache) -> Iterator[Entry]:
    names = (path.stem for path in project.locks.glob("*.toml") if path.stem != "bazelisk")
    current = {name: read_lock(project, name).key for name in names}
    for kind in sorted(_DOWNLOADED | _BUILT):
        for path in sorted(cache.root.glob(f"{kind}/*")):
            locked = current.get(path.name.rpartition("-")[0]) if kind == "toolchains" else None
            is_outdated = path.name.endswith(".partial") or locked not in (None, path.name)
            with suppress(FileNotFoundError):  # Another command may be at work.
                last_used = datetime.fromtimestamp(path.lstat().st_mtime, UTC)
                yield Entry(path, _size(path), last_used, is_outdated)


def prune(
    project: Project,
    cache: Cache,
    lines: Collection[str],
    unused: int | None,
    everything: bool,
    dry_run: bool,
) -> list[Entry]:
    """Returns what it removed. `unused` is in days. With no filter, the downloads stay."""
    before = datetime.now(UTC) - timedelta(days=unused or 0)

    def goes(entry: Entry) -> bool:
        if not lines and unused is None:
            return everything or not entry.is_download
        return (not lines or entry.line in lines) and (not unused or entry.last_used < before)

    with cache.in_use(alone=not dry_run):
        _require_only_ours(cache)
        chosen = list(filter(goes, entries(project, cache)))
        for entry in [] if dry_run else chosen:
            # Under another name first, so that an interrupt leaves nothing that looks whole.
            files.remove(entry.path.rename(entry.path.with_name(f".{entry.path.name}.x.partial")))
    return chosen


def _require_only_ours(cache: Cache) -> None:
    """SAMEBITS_CACHE may name a folder in which `logs` or `sources` is somebody else's."""
    folders = {path.name for path in cache.root.iterdir() if not path.name.startswith(".")}
    unknown = folders - _DOWNLOADED - _BUILT - {"locks", "lost+found"}
    if foreign := [*cache.foreign_names, *sorted(unknown)]:
        raise InputError(
            f"{cache.root} also holds {foreign[0]}, which samebits did not put there.",
            "Nothing was removed. Set SAMEBITS_CACHE to a folder that only samebits uses.",
        )


def _size(path: Path) -> int:
    """On the disk. Links are not followed, and a file with several names counts once."""
    paths = [str(path)]
    for folder, folders, names in [] if path.is_symlink() else os.walk(path):
        paths += [os.path.join(folder, name) for name in (*folders, *names)]
    blocks = {}
    for one in paths:
        with suppress(FileNotFoundError):
            status = os.lstat(one)
            blocks[status.st_ino] = status.st_blocks
    return 512 * sum(blocks.values())
