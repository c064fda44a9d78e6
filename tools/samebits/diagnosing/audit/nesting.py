"""Finds the nodes that a parallel loop, a parallel dataset or XLA runs, however deep they lie."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from samebits.model.patchset.manifest import RandomPlace

Key = tuple[str, str]  # A node's function, and its name.

_ENTERS, _EXITS = ("Enter", "RefEnter"), ("Exit", "RefExit")
_PARALLEL_DATASET = re.compile(r".*(ParallelMap|ParallelInterleave|MapAndBatch)Dataset.*")


def holders(
    bodies: Mapping[str, Sequence[Any]], functions: Iterable[Any]
) -> dict[Key, dict[RandomPlace, str]]:
    found: dict[Key, dict[RandomPlace, str]] = defaultdict(dict)

    def mark(place: RandomPlace, holder: str, function: str, nodes: Iterable[Any]) -> None:
        pending = [(function, node) for node in nodes]
        while pending:
            name, node = pending.pop()
            if place not in found[name, node.name]:
                found[name, node.name][place] = holder
                pending += [(own, one) for own in _callees(node) for one in bodies.get(own, ())]

    for function in functions:
        if _attribute(function, "_XlaMustCompile", "b"):
            name = function.signature.name
            mark("xla", name, name, function.node_def)
    for name, nodes in bodies.items():
        for node in nodes:
            if _attribute(node, "_XlaMustCompile", "b"):
                mark("xla", node.name, name, [node])
            if _PARALLEL_DATASET.fullmatch(node.op):
                mark("datasets", node.name, name, [node])
            if node.op in ("While", "StatelessWhile") and _is_parallel(node):
                mark("loops", node.name, name, [node])
        for holder, node in _in_v1_loops(nodes):
            mark("loops", holder, name, [node])
    return found


def _in_v1_loops(nodes: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    """Such a loop has no function. Its nodes are those between its Enters and its Exits."""
    readers = defaultdict(list)
    for node in nodes:
        for source in node.input:
            readers[source.lstrip("^").partition(":")[0]].append(node)
    enters = (node for node in nodes if node.op in _ENTERS and _is_parallel(node))
    # Outer loops come first in a graph, and are taken first.
    pending = [(node.name.rpartition("/")[0], node, 1) for node in enters][::-1]
    seen = set()
    while pending:
        holder, node, depth = pending.pop()
        if depth and node.name not in seen:
            seen.add(node.name)
            yield holder, node
            for later in readers[node.name]:
                pending.append(
                    (holder, later, depth + (later.op in _ENTERS) - (later.op in _EXITS))
                )


def _is_parallel(loop: Any) -> bool:
    """A saved graph may leave out the default, which is 10."""
    return bool(_attribute(loop, "parallel_iterations", "i") != 1)


def _attribute(holder: Any, key: str, kind: str) -> Any:
    return next((getattr(one.value, kind) for one in holder.attr if one.key == key), None)


def _callees(node: Any) -> list[str]:
    named = (own for one in node.attr for own in (one.value.func, *one.value.list.func))
    return [node.op, *(own.name for own in named if own.name)]
