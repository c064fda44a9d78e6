"""What the program last said about its random draws."""

import hashlib
import itertools
from typing import Any, Optional

from tensorflow.python.framework import ops

from . import library

seed: Optional[int] = None
# If so, the program itself has set no seed, and its ops mean what unseeded ones do.
is_by_enable = False

_step = 0
_names = itertools.count()


def on_set_seed(given: Any) -> None:
    global seed, is_by_enable, _step, _names
    graph = ops.get_default_graph()
    if graph.building_function:
        graph._samebits_is_seeded = True  # It seeds that function alone.
        return
    seed = None if given is None else digest(given)
    is_by_enable, _step, _names = False, 0, itertools.count()
    library.set_seed(seed or 0)


def set_step(step: int, unread_iterators: int) -> int:
    """Returns a seed for that step."""
    global _step, _names
    _step, _names = digest(f"{seed} {step}") | 1, itertools.count()
    library.set_step(_step, unread_iterators)
    return _step


def next_name() -> str:
    """Tells functions apart, and gives the same names again after the same seed or step."""
    return f"{seed} {_step} {next(_names)}"


def digest(value: Any) -> int:
    return int.from_bytes(hashlib.sha256(str(value).encode()).digest()[:7], "little")
