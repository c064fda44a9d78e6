"""Keeps the last few environments, by their wheel's hash, since installing one takes a while."""

import fcntl
import os
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from samebits.base import digests, files
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.running.runner.environment import Environment, Wheels, install, interpreter

_KIND = "environments"
_MARK = "made-by-samebits"  # SAMEBITS_CACHE may name a folder that has other environments.
MOST = 4  # Each takes gigabytes. Those in use stay, whatever their number.


def environment(project: Project, cache: Cache, wheels: Wheels, cuda: bool = False) -> Environment:
    """Others share it, so install nothing more in it."""
    python = interpreter(project, cache, wheels.name.python)
    addon = wheels.addon and digests.of_file(wheels.addon)
    key = digests.of_value([wheels.sha256, addon, python.parents[1].name, wheels.pins, cuda])[:12]
    name = f"{wheels.name.version.public}-{key}"
    return entry(cache, name, lambda folder: install(project, cache, wheels, folder, cuda))


def entry(cache: Cache, name: str, make: Callable[[Path], object]) -> Environment:
    """It stays in the cache for as long as the result is referred to."""
    found = Environment(cache.path(_KIND, name) / "venv")
    hold = os.open(cache.path("locks", f"using-{name}"), os.O_CREAT, 0o644)
    weakref.finalize(found, os.close, hold)
    fcntl.flock(hold, fcntl.LOCK_SH)

    def fill(folder: Path) -> None:
        make(folder / "venv")
        (folder / _MARK).touch()

    cache.entry(_KIND, name, fill, lambda _: found.python.exists())
    with cache.lock("eviction"):
        ours = [mark.parent for mark in cache.root.glob(f"{_KIND}/[!.]*/{_MARK}")]
        for old in sorted(ours, key=os.path.getmtime)[:-MOST]:
            with (
                cache.path("locks", f"using-{old.name}").open("a") as lock,
                suppress(BlockingIOError),
            ):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                files.remove(old.rename(old.with_name(f".{old.name}.evicted.partial")))
    return found
