"""Keeps the last few environments, by their wheel's hash, since installing one takes a while."""

import fcntl
import os
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from samebits.base import digests, files
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.model.release.wheel_name import WheelName
from samebits.running.runner.environment import Environment, install, interpreter

_KIND = "environments"
_MARK = "made-by-samebits"  # SAMEBITS_CACHE may name a folder that has other environments.
MOST = 4  # Each takes gigabytes. Those in use stay, whatever their number.


def environment(
    project: Project,
    cache: Cache,
    wheel: Path,
    sha256: str,
    pins: Sequence[str] = (),
    cuda: bool = False,
) -> Environment:
    """Others share it, so install nothing more in it."""
    name = WheelName.of(wheel.name)
    python = interpreter(project, cache, name.python)
    key = digests.of_value([sha256, python.parents[1].name, pins, cuda])[:12]
    return entry(
        cache,
        f"{name.version.public}-{key}",
        lambda folder: install(cache, python, wheel.resolve(), folder, pins, cuda),
    )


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
