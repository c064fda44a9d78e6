"""Writes what is seen to the run's folder, a line of JSON at a time. events.py reads it."""

import atexit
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

_events: Optional[TextIO] = None
_is_taken = False
step = 1
before_exit: List[Callable[[], None]] = []


def is_worker() -> bool:
    processes = sys.modules.get("multiprocessing.process")
    is_spawned = processes is not None and processes.current_process().name != "MainProcess"
    return is_spawned or os.getpid() != _PID


def note(kind: str, file: str = "notes", **fields: Any) -> None:
    """From any process or thread."""
    with suppress(OSError), open(os.path.join(FOLDER, file), "a") as notes:
        notes.write(json.dumps({"kind": kind, **fields}) + "\n")


def is_watching() -> bool:
    """Only the main thread of the first process that runs an op: others keep no fixed pace."""
    global _events, _is_taken
    if _is_taken or threading.get_ident() != _MAIN_THREAD or os.getpid() != _PID:
        return False
    if _events is None:
        try:
            _events = open(os.path.join(FOLDER, "events"), "x")  # noqa: SIM115
        except OSError:
            _is_taken = True
            return False
        os.register_at_fork(before=_flush)
        atexit.register(_close)
    return True


def write(events: List[Any]) -> None:
    if _events is not None and events:
        _events.write(json.dumps([step, events]) + "\n")


def end_step() -> None:
    global step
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
    global _events, _is_taken
    if _events is not None:
        _events.close()
        _events, _is_taken = None, True
        for action in before_exit if os.getpid() == _PID else ():
            action()
