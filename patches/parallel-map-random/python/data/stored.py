"""Checkpoints and SavedModels of pipelines. What is saved must open again."""

from typing import Any

from tensorflow.python.eager import context
from tensorflow.python.framework import dtypes, ops

from . import is_active
from .markers import run
from .nodes import Nodes

_DUMMIES = {
    "CacheDatasetV2": "DummyMemoryCache",
    "ShuffleDatasetV3": "DummySeedGenerator",
    "ShuffleAndRepeatDatasetV2": "DummySeedGenerator",
}


def on_save(state: Any) -> Any:
    """Refuses an iterator's state if this version would abort at restoring it."""
    return _through("SamebitsSavable", state)


def on_restore(saved: Any) -> Any:
    """Gives an iterator's state in the form that stock saves."""
    return _through("SamebitsIteratorState", saved)


def on_load(library: Any) -> None:
    """2.3 saves a shuffle's or cache's handle as a constant, and aborts at folding it.

    The handle is of a resource that the saving process had, so the op makes a new one either way.
    """
    for function in library.function:
        nodes = {node.name: node for node in function.node_def}
        for reader in (node for node in function.node_def if node.op in _DUMMIES):
            for node in filter(None, (nodes.get(name.split(":")[0]) for name in reader.input)):
                if node.op == "Const" and node.attr["dtype"].type == dtypes.resource:
                    node.op = _DUMMIES[reader.op]
                    node.ClearField("attr")
                    Nodes(function, "").rename({f"{node.name}:output:0": f"{node.name}:handle:0"})


def _through(op: str, state: Any) -> Any:
    if not (is_active() and context.executing_eagerly()):
        return state
    return run(op, 1, [ops.convert_to_tensor(state)])[0]
