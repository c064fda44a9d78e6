"""Watches graphs as they are built: each op's line, and the loops that have random ops."""

import functools
import sys
from typing import Any, Dict, List, Tuple

from tensorflow.core.framework import attr_value_pb2
from tensorflow.python.framework import ops

from . import journal, places

_LOOPS = ("While", "StatelessWhile", "Enter", "RefEnter")

_graphs: List[Tuple[str, Dict[str, Any]]] = []


def watch() -> None:
    method = "_create_op_internal" if hasattr(ops.Graph, "_create_op_internal") else "create_op"
    create = getattr(ops.Graph, method)

    @functools.wraps(create)
    def creating(graph: Any, *arguments: Any, **keywords: Any) -> Any:
        op, line = create(graph, *arguments, **keywords), places.here()
        if graph not in places.by_graph:
            places.by_graph[graph] = {}
            _graphs.append((getattr(graph, "name", ""), places.by_graph[graph]))
        places.by_graph[graph][op.name] = (op.type, line)
        places.remember(op.type, [*op.inputs, *op.outputs], line)
        if op.type in _LOOPS and journal.SETTINGS.get("serial_loops"):
            op._set_attr("parallel_iterations", attr_value_pb2.AttrValue(i=1))
        elif any(attribute.name == "seed2" for attribute in op.op_def.attr):
            _note_loop(op)
        return op

    setattr(ops.Graph, method, creating)


def lines(function: Any) -> Dict[str, str]:
    """Of its nodes, from the latest of the graphs that are most like it."""

    def likeness(graph: Tuple[str, Dict[str, Any]]) -> Tuple[int, bool]:
        title, made = graph
        shared = sum(node.name in made for node in function.node_def)
        return shared, title in function.signature.name

    _, made = max(reversed(_graphs), key=likeness, default=("", {}))
    return {name: line for name, (_, line) in made.items()}


def _note_loop(random_op: Any) -> None:
    frame: Any = sys._getframe(1)
    while frame is not None:
        is_loop = frame.f_code.co_name == "while_loop"
        if is_loop and (frame.f_locals.get("parallel_iterations") or 0) > 1:
            journal.note("loop", op=random_op.type, line=places.here(frame))
            return
        frame = frame.f_back
