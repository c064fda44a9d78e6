"""The library of deterministic kernels."""

import ctypes
import importlib
import os
from typing import Any, Dict, Iterable, Optional, Tuple

from . import contents

_PATH = os.path.join(os.path.dirname(os.path.abspath(__file__)), "libsamebits.so")
_INSTRUCTION_SETS = ("sse2", "avx2", "avx512")

_library: Any = None
failure: Optional[str] = None


def load() -> None:
    """Overrides the stock kernels. An op that ran before this would keep its own."""
    global _library, failure
    # This registers them. Most versions have imported it by now, but 2.15 has not.
    importlib.import_module("tensorflow.python.pywrap_tensorflow")
    try:
        _library = ctypes.CDLL(_PATH)
        _library.samebits_install.restype = ctypes.c_char_p
        failure = _library.samebits_install().decode() or None
    except (OSError, AttributeError) as error:
        failure = str(error)


def raise_if_broken() -> None:
    if failure is not None:
        raise RuntimeError(
            f"This wheel's deterministic kernels did not load: {failure}. "
            "Reinstall the wheel, or turn determinism off to run TensorFlow's own kernels."
        )


def leave_to_stock(patches: Iterable[str]) -> None:
    for patch in patches if failure is None else ():
        for name in (patch, *contents.PATCHES[patch]):
            _library.samebits_skip(name.encode())


def set_seed(seed: int) -> None:
    if failure is None and _library:
        _library.samebits_set_seed(ctypes.c_uint64(seed))


def call(function: str) -> None:
    if failure is None:
        getattr(_library, function)()


def set_step(digest: int, unread_iterators: int) -> None:
    raise_if_broken()
    _library.samebits_set_step(ctypes.c_uint64(digest), unread_iterators)


def tallies() -> Dict[Tuple[str, str], Tuple[int, int]]:
    """Maps (op, device) to (stock registrations wrapped, calls that ran our kernel)."""
    raise_if_broken()
    found = {}

    def report(op: bytes, device: bytes, registrations: int, calls: int) -> None:
        found[op.decode(), device.decode()] = (registrations, calls)

    text = ctypes.c_char_p
    callback = ctypes.CFUNCTYPE(None, text, text, ctypes.c_int, ctypes.c_int64)
    _library.samebits_tallies(callback(report))
    return found


def use_instruction_set(name: str) -> bool:
    """For tests. Returns False if this processor lacks it."""
    raise_if_broken()
    _library.samebits_use_instruction_set.restype = ctypes.c_bool
    return bool(_library.samebits_use_instruction_set(_INSTRUCTION_SETS.index(name)))
