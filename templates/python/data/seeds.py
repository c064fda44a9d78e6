"""Records who chose a random op's seed. Its attributes alone do not tell."""

import threading
from typing import Any, Optional, Tuple

from tensorflow.core.framework import attr_value_pb2
from tensorflow.python.framework import ops, random_seed

from . import is_active
from .twins import RANDOM_OPS

# An attribute that kernels ignore, and that stays with the op in cached and saved functions.
BY_USER = "_seeded_by_user"

_FAR_FROM_STOCKS = 1 << 30

_last = threading.local()


class _Drawn(int):
    """An op seed that we gave in the user's place."""


def on_get_seed(op_seed: Any) -> None:
    _last.was_drawn = op_seed is None or isinstance(op_seed, _Drawn)


def marked(graph: Any, op_type: str, attrs: Any) -> Any:
    """The attributes for an op that is about to be made."""
    if op_type not in RANDOM_OPS or not graph.building_function or not is_active():
        return attrs
    was_drawn, _last.was_drawn = getattr(_last, "was_drawn", False), False
    return {BY_USER: attr_value_pb2.AttrValue(b=not was_drawn), **(attrs or {})}


# sample_distorted_bounding_box ignores the global seed unless it is given an op seed.
def box_seed(seed: Optional[int]) -> Optional[int]:
    if seed or not _can_draw():
        return seed
    return _Drawn(_FAR_FROM_STOCKS + random_seed.get_seed(None)[1])


def box_seeds(seed: Optional[int], seed2: Optional[int]) -> Tuple[Optional[int], Optional[int]]:
    if seed or seed2 or not _can_draw():
        return seed, seed2
    seed, seed2 = random_seed.get_seed(None)
    return seed, seed2


def _can_draw() -> bool:
    return bool(is_active() and ops.inside_function() and ops.get_default_graph().seed is not None)
