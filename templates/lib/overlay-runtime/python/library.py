"""The library of deterministic kernels."""

import ctypes
import importlib
import os
from typing import Any, Dict, Iterable, Tuple

from . import contents

_PATH = os.path.join(os.path.dirname(os.path.abspath(__file__)), "libsamebits.so")
_INSTRUCTION_SETS = ("sse2", "avx2", "avx512")

_library: Any = None


def load() -> None:
    """Overrides the stock kernels, or raises OSError. An op that ran earlier would keep its own."""
    global _library
    # This registers them. Most versions have imported it by now, but 2.15 has not.
    importlib.import_module("tensorflow.python.pywrap_tensorflow")
    _library = ctypes.CDLL(_PATH)
    override("samebits_install")


def override(function: str) -> None:
    """Calls one that wraps stock's kernels, and returns why it could not."""
    wrap = getattr(_library, function)
    wrap.restype = ctypes.c_char_p
    failure = wrap().decode()
    if failure:
        raise OSError(failure)


def leave_to_stock(patches: Iterable[str]) -> None:
    for patch in patches:
        for name in (patch, *contents.PATCHES[patch]):
            _library.samebits_skip(name.encode())


def set_seed(seed: int) -> None:
    _library.samebits_set_seed(ctypes.c_uint64(seed))


def call(function: str) -> None:
    getattr(_library, function)()


def set_step(digest: int, unread_iterators: int) -> None:
    _library.samebits_set_step(ctypes.c_uint64(digest), unread_iterators)


def tallies() -> Dict[Tuple[str, str], Tuple[int, int]]:
    """Maps (op, device) to (stock registrations wrapped, calls that ran our kernel)."""
    if _library is None:
        return {}
    found = {}

    def report(op: bytes, device: bytes, registrations: int, calls: int) -> None:
        found[op.decode(), device.decode()] = (registrations, calls)

    text = ctypes.c_char_p
    callback = ctypes.CFUNCTYPE(None, text, text, ctypes.c_int, ctypes.c_int64)
    _library.samebits_tallies(callback(report))
    return found


def instruction_set() -> str:
    """The widest that this processor has."""
    return _INSTRUCTION_SETS[int(_library.samebits_widest_instruction_set())]


def use_instruction_set(name: str) -> bool:
    """For tests. Returns False if this processor lacks it."""
    if _library is None:  # The first op will say why.
        return True
    _library.samebits_use_instruction_set.restype = ctypes.c_bool
    return bool(_library.samebits_use_instruction_set(_INSTRUCTION_SETS.index(name)))
