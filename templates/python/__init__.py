"""Internal: loads the deterministic kernels that samebits added to this wheel.

With the switch off this must be the stock wheel, so a failure to load is kept
until determinism is asked for. The `on_*` hooks are called from TensorFlow's
own modules, at the places where that first becomes visible.
"""

import ctypes
import functools
import importlib
import logging
import os
import re
import sys
from typing import Any, Dict, Optional, Set, Tuple

_LIBRARY = os.path.join(os.path.dirname(os.path.abspath(__file__)), "libsamebits.so")
_INSTRUCTION_SETS = ("sse2", "avx2", "avx512")

_library: Any = None
_failure: Optional[str] = None
_enabled_by_call = False
_bypasses_seen: Set[str] = set()
_bypasses_reported: Set[str] = set()

_BYPASSES = {
    "XLA": "Turn off jit compilation to be sure of them.",
    "oneDNN": "Set TF_ENABLE_ONEDNN_OPTS=0 to be sure of them.",
}


def on_import() -> None:
    """Takes over the stock kernels. An op that ran before this would keep its own."""
    global _library, _failure
    # This registers them. Most lines have imported it by now, but 2.15 has not.
    importlib.import_module("tensorflow.python.pywrap_tensorflow")
    try:
        _library = ctypes.CDLL(_LIBRARY)
        _library.samebits_install.restype = ctypes.c_char_p
        _failure = _library.samebits_install().decode() or None
    except (OSError, AttributeError) as error:
        _failure = str(error)


def on_enable() -> None:
    global _enabled_by_call
    _raise_if_broken()
    _enabled_by_call = True
    _check()


def on_disable() -> None:
    global _enabled_by_call
    _enabled_by_call = False


def on_first_op(jit: Optional[bool]) -> None:
    _look_at_process()
    _check(jit)


def on_session_run(config: Any) -> None:
    _look_at_process()
    _check(config is not None and config.graph_options.optimizer_options.global_jit_level > 0)


def on_trace(jit: Optional[bool]) -> None:
    _check(jit)


def tallies() -> Dict[Tuple[str, str], Tuple[int, int]]:
    """Maps (op, device) to (stock registrations wrapped, calls that ran our kernel)."""
    _raise_if_broken()
    found = {}

    def report(op: bytes, device: bytes, registrations: int, calls: int) -> None:
        found[op.decode(), device.decode()] = (registrations, calls)

    text = ctypes.c_char_p
    callback = ctypes.CFUNCTYPE(None, text, text, ctypes.c_int, ctypes.c_int64)
    _library.samebits_tallies(callback(report))
    return found


def use_instruction_set(name: str) -> bool:
    """For tests. Returns False if this processor lacks it."""
    _raise_if_broken()
    _library.samebits_use_instruction_set.restype = ctypes.c_bool
    return bool(_library.samebits_use_instruction_set(_INSTRUCTION_SETS.index(name)))


def _switch_is_on() -> bool:
    # Asking TensorFlow would make it cache the variable earlier than stock does.
    return _enabled_by_call or os.environ.get("TF_DETERMINISTIC_OPS", "").lower() in ("1", "true")


def _raise_if_broken() -> None:
    if _failure is not None:
        raise RuntimeError(
            f"This wheel's deterministic kernels did not load: {_failure}. "
            "Reinstall the wheel, or turn determinism off to run the stock kernels."
        )


@functools.lru_cache(maxsize=None)
def _look_at_process() -> None:
    """TensorFlow reads these settings once, so once is enough here too."""
    if re.search(r"auto_jit=(?!0|-1)", os.environ.get("TF_XLA_FLAGS", "")):
        _bypasses_seen.add("XLA")
    # The binding has moved between lines, but importing TensorFlow always loads it.
    names = ("tensorflow.python.util._pywrap_util_port", "tensorflow.python._pywrap_util_port")
    if any(name in sys.modules and sys.modules[name].IsMklEnabled() for name in names):
        _bypasses_seen.add("oneDNN")


def _check(jit: Optional[bool] = None) -> None:
    if jit:
        _bypasses_seen.add("XLA")
    if (_failure is None and _bypasses_seen == _bypasses_reported) or not _switch_is_on():
        return
    _raise_if_broken()
    for name in sorted(_bypasses_seen - _bypasses_reported):
        _bypasses_reported.add(name)
        logging.getLogger("tensorflow").warning(
            "%s is on. It can replace ops before this wheel's deterministic kernels are chosen. %s",
            name,
            _BYPASSES[name],
        )
