"""Finds the user's line behind a call. For a gradient, that is the forward op's line."""

import functools
import os
import re
import sys
import sysconfig
import weakref
from types import FrameType
from typing import Any, Dict, Iterable, Optional

_LIBRARIES = (sysconfig.get_paths()["stdlib"] + os.sep, os.path.dirname(__file__), "<frozen")
_INSTALLED = re.compile(r"/(site|dist)-packages/|/tensorflow/(python|_api|core)/|keras/src/")
_GRADIENT = "gradient of "
_LOGGERS = ("/summary_v2.py", "/summary_ops_v2.py", "/basic_session_run_hooks.py")
# Its ops may work on times, or run by a timer. What it writes is compared.
IN_A_LOGGER = "logger:0"


class Recent:
    """A dictionary that forgets its oldest entries."""

    _MOST = 20_000

    def __init__(self) -> None:
        self._new: Dict[Any, str] = {}
        self._old: Dict[Any, str] = {}

    def get(self, key: Any) -> Optional[str]:
        return self._new.get(key) or self._old.get(key)

    def put(self, key: Any, value: str) -> None:
        if len(self._new) == self._MOST:
            self._new, self._old = {}, self._new
        self._new[key] = value


_by_tensor = Recent()
# Of each graph that was built: its ops' types and lines, by name.
by_graph: "weakref.WeakKeyDictionary[Any, Dict[str, Any]]" = weakref.WeakKeyDictionary()


def here(frame: Optional[FrameType] = None) -> str:
    """Such as "train.py:12", or "" if none of the user's code is on the stack."""
    frame = frame or sys._getframe(1)
    while frame is not None:
        code = frame.f_code
        if is_users(code.co_filename):
            line = _original(frame)
            if line:
                return line
        elif code.co_filename.endswith(_LOGGERS):
            return IN_A_LOGGER
        elif code.co_name in ("_gradient_function", "_GradientsHelper"):
            line = _forward(frame.f_locals)
            if line:
                return line if line.startswith(_GRADIENT) else _GRADIENT + line
        frame = frame.f_back
    return ""


def caller(depth: int) -> FrameType:
    """So many frames above the function that asks, or else the outermost."""
    frame = sys._getframe(1)
    for _ in range(depth):
        frame = frame.f_back or frame
    return frame


def is_importing_a_library() -> bool:
    frame: Optional[FrameType] = sys._getframe(1)
    while frame is not None and not is_users(frame.f_code.co_filename):
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False


def remember(op: str, tensors: Iterable[Any], line: str) -> None:
    """A gradient is told only its op's type, and some of its tensors."""
    _by_tensor.put((op, None), line)
    for tensor in tensors:
        _by_tensor.put((op, getattr(tensor, "_id", None)), line)


@functools.lru_cache(maxsize=None)
def is_users(path: str) -> bool:
    return not (path.startswith(_LIBRARIES) or _INSTALLED.search(path))


def _forward(names: Dict[str, Any]) -> Optional[str]:
    op = names.get("op")
    if op is not None:
        return by_graph.get(op.graph, {}).get(op.name, ("", ""))[1]  # type: ignore[no-any-return]
    tensors = [*(names.get("outputs") or ()), *reversed(names.get("inputs") or ())]
    keys = [*(tensor._id for tensor in tensors if hasattr(tensor, "_id")), None]
    return next(filter(None, (_by_tensor.get((names.get("op_name"), key)) for key in keys)), None)


def _original(frame: FrameType) -> Optional[str]:
    """AutoGraph runs a copy of the user's function, whose caller has the map back."""
    path, number = frame.f_code.co_filename, frame.f_lineno
    caller = frame.f_back if "ag__" in frame.f_code.co_freevars else None
    while caller is not None:
        if caller.f_code.co_name == "converted_call":
            lines = getattr(caller.f_locals.get("converted_f"), "ag_source_map", {})
            if (path, number) in lines:
                path, number = lines[path, number].loc[:2]
                return f"{path}:{number}" if is_users(path) else None
        caller = caller.f_back
    return None if "ag__" in frame.f_code.co_freevars else f"{path}:{number}"
