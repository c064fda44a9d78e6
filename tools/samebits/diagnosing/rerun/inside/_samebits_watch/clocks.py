"""Records each reading of a clock, and a library's UUIDs, or replays those of an earlier run."""

import collections
import functools
import os
import threading
import time
from contextlib import suppress
from typing import Any, Callable, Deque, Dict, Optional, Tuple

from . import journal, patching, places

_CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime")
# Each reads the clock itself unless it is given a time, after this many arguments.
_CALENDARS = {"localtime": 0, "gmtime": 0, "ctime": 0, "asctime": 0, "strftime": 1}
# These only wait, as often as it happens to take. A replayed deadline could end a wait early.
_WAITERS = {"threading", "queue", "selectors", "subprocess", "multiprocessing", "concurrent"}
_WAITERS |= {"asyncio", "sched", "socket"}
_MOST_READINGS = 5_000_000

_now, _localtime = time.time, time.localtime
_earlier: Dict[str, Deque[str]] = collections.defaultdict(collections.deque)
_lags: Dict[str, Any] = {}  # How far each replayed clock is behind the real one.
_record = -1
_count = 0


def watch() -> None:
    _begin()
    os.register_at_fork(after_in_child=_begin)
    for name in [*_CLOCKS, *(f"{clock}_ns" for clock in _CLOCKS)]:
        patching.intercept(time, name, functools.partial(_clock, name))
    for name, count in _CALENDARS.items():
        patching.intercept(time, name, functools.partial(_calendar, name, count))


def watch_datetime(module: Any) -> None:
    def now(kind: Any, tz: Any = None) -> Any:
        return kind.fromtimestamp(_read("time", _now(), places.caller(1)), tz)

    def utcnow(kind: Any) -> Any:
        seconds = _read("time", _now(), places.caller(1))
        return kind.fromtimestamp(seconds, module.timezone.utc).replace(tzinfo=None)

    for method in (now, utcnow):
        method.autograph_info__ = None  # type: ignore[attr-defined]
        patching.set_method(module.datetime, method.__name__, classmethod(method))


def watch_uuid(module: Any) -> None:
    def make(original: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        made, caller = original(*arguments, **keywords), places.caller(2)
        # The user's own may decide a result, so only its text is excused.
        if not places.is_users(caller.f_code.co_filename):
            _lags.pop("uuid", None)
            made = module.UUID(int=_read("uuid", made.int, caller))
        journal.note("uuid", file="names", name=str(made))
        return made

    for name in ("uuid1", "uuid4"):
        patching.intercept(module, name, make)


def _begin() -> None:
    global _record
    name = f"readings-{journal.process}"
    _record = journal.append_to(name)
    _earlier.clear()
    folder: Optional[str] = journal.SETTINGS.get("replays")
    if folder:
        with suppress(FileNotFoundError), open(os.path.join(folder, name)) as readings:
            for line in readings:
                _, place, value = line.split("\t")
                _earlier[place].append(value)


def _clock(name: str, original: Callable[..., Any], *arguments: Any) -> Any:
    title = f"{name}{arguments}" if arguments else name
    return _read(title, original(*arguments), places.caller(2))


def _calendar(name: str, count: int, original: Callable[..., Any], *arguments: Any) -> Any:
    if len(arguments) != count and arguments[count:] != (None,):
        return original(*arguments)
    seconds = _read("time", _now(), places.caller(2))
    takes_fields = name in ("asctime", "strftime")
    return original(*arguments[:count], _localtime(seconds) if takes_fields else seconds)


@functools.lru_cache(maxsize=10_000)
def _named(clock: str, module: str, path: str, number: int, thread: str) -> Tuple[str, str]:
    """The user's line is only for the reader, since a record may be replayed in another folder."""
    if module.partition(".")[0] in _WAITERS:
        return "", ""
    line = ascii(f"{path}:{number}")[1:-1] if places.is_users(path) else ""
    return line, ascii((clock, module, number, thread.partition("_")[0]))


def _read(clock: str, value: Any, caller: Any) -> Any:
    """Each line in each thread has its own readings, so that one which polls upsets no other."""
    global _count
    if caller.f_code.co_name == "time" and caller.f_back:  # As asyncio's loop.time is.
        caller = caller.f_back
    thread = threading._active.get(threading.get_ident())  # type: ignore[attr-defined]
    pool = "" if isinstance(thread, threading._DummyThread) else getattr(thread, "name", "")
    module = str(caller.f_globals.get("__name__"))
    line, place = _named(clock, module, caller.f_code.co_filename, caller.f_lineno, pool)
    if not place:
        return value
    if _earlier.get(place):
        real, value = value, type(value)(_earlier[place].popleft())
        _lags[clock] = real - value
    else:
        value -= _lags.get(clock, 0)
    _count += 1
    if _count <= _MOST_READINGS:
        with suppress(OSError):
            os.write(_record, f"{line}\t{place}\t{value!r}\n".encode())
    return value
