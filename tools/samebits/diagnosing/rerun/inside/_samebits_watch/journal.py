"""Writes what is seen to the run's folder, a line of JSON at a time."""

import atexit
import fcntl
import itertools
import json
import os
import sys
import threading
from contextlib import suppress
from typing import Any, Callable, Dict, List, Optional, TextIO

SETTINGS: Dict[str, Any] = json.loads(os.environ.get("SAMEBITS_WATCH", "{}"))
FOLDER: str = SETTINGS.get("folder", "")
IS_CLOSE: bool = SETTINGS.get("close", False)

_PID = os.getpid()
_MAIN_THREAD = threading.get_ident()
_open = open  # Before it is watched.

_events: Optional[TextIO] = None
_is_taken = False
_unpaced_left = 20_000  # How many more ops are noted in this process's other threads.
_forks = 0
process = ""  # Its name in every run: the order in which it was started, or forked.
step = 1
before_exit: List[Callable[[], None]] = []


def begin() -> None:
    global process

    def count_fork() -> None:
        global _forks
        _forks += 1

    def name_child() -> None:
        global process, _forks
        process, _forks = f"{process}.{_forks}", 0

    for process in map(str, itertools.count()):
        with suppress(FileExistsError), _open(os.path.join(FOLDER, f"readings-{process}"), "x"):
            break
    os.register_at_fork(before=count_fork, after_in_child=name_child)


def is_worker() -> bool:
    processes = sys.modules.get("multiprocessing.process")
    is_spawned = processes is not None and processes.current_process().name != "MainProcess"
    return is_spawned or os.getpid() != _PID


def append_to(file: str) -> int:
    """With no buffer, since a worker may end without flushing one."""
    low = os.open(os.path.join(FOLDER, file), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        # If the program closes it, no file of its own will soon be given the number.
        return fcntl.fcntl(low, fcntl.F_DUPFD_CLOEXEC, min(900, os.sysconf("SC_OPEN_MAX") - 20))
    finally:
        os.close(low)


def note(kind: str, file: str = "notes", **fields: Any) -> None:
    """From any process or thread."""
    with suppress(OSError), _open(os.path.join(FOLDER, file), "a") as notes:
        notes.write(json.dumps({"kind": kind, **fields}) + "\n")


def is_paced() -> bool:
    """Only the main thread of the first process that runs an op has steps to count on."""
    global _events, _is_taken
    if _is_taken or threading.get_ident() != _MAIN_THREAD or os.getpid() != _PID:
        return False
    if _events is None:
        _is_taken = True
        if is_worker():
            return False
        try:
            _events = _open(os.path.join(FOLDER, "events"), "x")
        except OSError:
            return False
        _is_taken = False
        os.register_at_fork(before=_flush)
        atexit.register(_close)
    return True


def is_watching() -> bool:
    return is_paced() or _unpaced_left > 0


def write(events: List[Any]) -> None:
    global _unpaced_left
    if events and is_paced() and _events is not None:
        _events.write(json.dumps([step, events]) + "\n")
    elif events:
        _unpaced_left -= len(events)
        note("ops", file="unpaced", events=events)


def end_step() -> None:
    global step
    if not is_paced():
        return
    _flush()
    if step == SETTINGS.get("steps"):
        _close()
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        os._exit(0)
    step += 1


def _flush() -> None:
    if _events is not None:
        _events.flush()


def _close() -> None:
    """What runs while Python shuts down comes in no fixed order."""
    global _events, _is_taken, _unpaced_left
    if _events is not None:
        _events.close()
        _events, _is_taken, _unpaced_left = None, True, 0
        for action in before_exit if os.getpid() == _PID else ():
            action()
