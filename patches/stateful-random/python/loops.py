"""Runs a loop that has random ops one iteration at a time, so that they draw in order."""

from typing import Any, Dict, Iterable, Iterator, List, Set

from tensorflow.core.framework import attr_value_pb2

from . import switch

_ENTERS = ("Enter", "RefEnter")
_EXITS = ("Exit", "RefExit")
_ONE = attr_value_pb2.AttrValue(i=1)


def on_finished(graph: Any) -> None:
    """Looks at the ops that are new since the graph was last run, or made a function."""
    seen = getattr(graph, "_samebits_version", 0)
    if graph.version == seen or not switch.is_active("stateful-random"):
        return
    graph._samebits_version = graph.version
    new = [op for op in graph.get_operations() if op._id > seen]
    frames: Dict[bytes, List[Any]] = {}
    for op in new:
        if op.type in _ENTERS:
            frames.setdefault(op.get_attr("frame_name"), []).append(op)
        elif op.type in ("While", "StatelessWhile") and _draws([op.node_def], graph, set()):
            op._set_attr("parallel_iterations", _ONE)
    # Gradients may add to a frame later.
    serial = graph._samebits_frames = getattr(graph, "_samebits_frames", set())
    for name, enters in frames.items():
        if name in serial or _draws((op.node_def for op in _inside(enters)), graph, set()):
            serial.add(name)
            for op in enters:
                op._set_attr("parallel_iterations", _ONE)


def _inside(enters: List[Any]) -> Iterator[Any]:
    """The ops of a v1 loop, with those of the loops in it."""
    waiting, found = [(op, 1) for op in enters], set(enters)
    while waiting:
        op, depth = waiting.pop()
        yield op
        readers = [reader for output in op.outputs for reader in output.consumers()]
        for later in set(readers + op._control_outputs) - found if depth else ():
            found.add(later)
            waiting.append((later, depth + (later.type in _ENTERS) - (later.type in _EXITS)))


def _draws(nodes: Iterable[Any], graph: Any, visited: Set[str]) -> bool:
    for node in nodes:
        if "seed2" in node.attr:
            return True
        values = node.attr.values()
        names = {node.op, *(one.name for value in values for one in (value.func, *value.list.func))}
        for name in names - visited:
            visited.add(name)
            called = graph._get_function(name)
            if called and _draws(definition_of(called).node_def, graph, visited):
                return True
    return False


def definition_of(function: Any) -> Any:
    return getattr(function, "cached_definition", None) or function.definition
