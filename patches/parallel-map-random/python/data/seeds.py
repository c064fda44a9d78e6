"""Records who chose a random op's seed. Its attributes alone do not tell."""

import re
import threading
from typing import Any, Optional, Tuple

from tensorflow.core.framework import attr_value_pb2
from tensorflow.python.framework import ops, random_seed

from .. import layers, seeding
from . import is_active
from .twins import GENERATOR_OPS, LAYER, VARIABLE_OPS

# An attribute that kernels ignore, and that stays with the op in cached and saved functions.
BY_USER = "_seeded_by_user"

# tf.determinism.set_step would reach a dataset's op at whichever element is being read ahead.
NO_STEPS = "_samebits_stock"

_NOT_REWRITTEN = re.compile(r"(Dataset|tf_data_experimental)_(scan|group_by)")
_FAR_FROM_STOCKS = 1 << 30

_last = threading.local()


class _Drawn(int):
    """An op seed that we gave in the user's place."""


def on_get_seed(op_seed: Any) -> None:
    _last.was_drawn = op_seed is None or isinstance(op_seed, _Drawn)


def marked(graph: Any, op_type: str, attrs: Any) -> Any:
    """The attributes for an op that is about to be made."""
    is_random = op_type in GENERATOR_OPS or op_type in VARIABLE_OPS or "seed2" in (attrs or ())
    if not is_random or not graph.building_function or not is_active():
        return attrs
    if op_type in VARIABLE_OPS:
        return _with_layer(attrs, layers.calling_seed_generator(), "_initial_seed")
    if op_type in GENERATOR_OPS:
        return _with_layer(attrs, layers.calling_layer(), "seed")
    marks = {BY_USER: not _is_unseeded(graph)}
    _last.was_drawn = False
    while getattr(getattr(graph, "outer_graph", None), "building_function", False):
        graph = graph.outer_graph
    if _NOT_REWRITTEN.match(getattr(graph, "name", "")):
        marks[NO_STEPS] = True
    return {**{name: attr_value_pb2.AttrValue(b=mark) for name, mark in marks.items()}, **attrs}


def needs_fresh_seed() -> bool:
    """For the shuffle just made. With no seed at all, each call of its function would give one."""
    graph = ops.get_default_graph()
    in_v2_function = graph.building_function and ops.executing_eagerly_outside_functions()
    return bool(_is_unseeded(graph) and seeding.is_by_enable and in_v2_function)


def _is_unseeded(graph: Any) -> bool:
    """Whether the program gave no seed to the last op, nor to its function."""
    return getattr(_last, "was_drawn", False) and not hasattr(graph, "_samebits_is_seeded")


def _with_layer(attrs: Any, owner: Any, seed_name: str) -> Any:
    if owner is None:
        return attrs
    seed = getattr(owner, seed_name, None)
    numbers = [layers.number_of(owner), *([] if seed is None else [int(seed) % 2**63])]
    return {LAYER: attr_value_pb2.AttrValue(list={"i": numbers}), **(attrs or {})}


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
