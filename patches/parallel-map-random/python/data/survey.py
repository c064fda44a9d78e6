"""Finds the state in a traced function and in those that it calls."""

import re
from typing import Any, Iterator, List, Sequence

from .nodes import op_def
from .twins import can_be_keyed

LOOPS = ("While", "StatelessWhile")
CALLS = ("StatefulPartitionedCall", "PartitionedCall", "If", "StatelessIf", "Case", "StatelessCase")
# These make an iterator over their first input.
READERS = ("ReduceDataset", "DatasetToSingleElement", "MakeIterator")

# Marked stateful, but their results do not depend on the order of calls.
_HARMLESS = re.compile(
    r"Assert|Abort|CheckNumerics(V2)?|Print(V2)?|ReadFile|WriteFile"
    r"|VarHandleOp|VarIsInitializedOp|VariableShape|ReadVariableOp|ResourceGather(Nd)?"
    r"|HashTable(V2)?|LookupTable(Find|Size|Export)(V2)?"
    r"|TensorArray\w*|Stack\w*V2"  # These live for one call.
    r"|\w+Dataset(V\d)?|Dummy\w+|Anonymous(\w*SeedGenerator|MemoryCache)|DatasetToSingleElement"
)


class Survey:
    def __init__(self, functions: Sequence[Any], can_key: bool, has_sources: bool) -> None:
        self.functions = {function.signature.name: function for function in functions}
        self._can_key = can_key
        self._readers = READERS if has_sources else ()

    def callees(self, node: Any) -> List[Any]:
        names = [node.op, *(reference.name for reference in references(node))]
        return [self.functions[name] for name in names if name in self.functions]

    def is_call(self, node: Any) -> bool:
        """Whether it passes its inputs on to its functions, so that it can pass one more."""
        return node.op in CALLS or node.op in LOOPS or node.op in self.functions

    def keyed_nodes(self, function: Any) -> List[Any]:
        """Its random ops and readers of random datasets, and its calls that lead to one."""
        # In a v1 loop, a node cannot take an input from outside the loop's frame.
        if not self._can_key or any(node.op == "Enter" for node in function.node_def):
            return []
        return [
            node
            for node in function.node_def
            if can_be_keyed(node)
            or node.op in self._readers
            or (self.is_call(node) and any(map(self.keyed_nodes, self.callees(node))))
        ]

    def lasting_state(self, function: Any, keyed: bool = True) -> Iterator[Any]:
        """The nodes that depend on the order of calls, even once the function has a key."""
        mended = {node.name for node in self.keyed_nodes(function)} if keyed else set()
        for node in function.node_def:
            if self.is_call(node):
                for callee in self.callees(node):
                    yield from self.lasting_state(callee, node.name in mended)
                continue
            if (node.name not in mended or node.op in READERS) and self._has_state(node):
                yield node
            for callee in self.callees(node):
                yield from self.lasting_state(callee, keyed=False)

    def _has_state(self, node: Any) -> bool:
        # The fractional pools draw from a generator without being marked stateful.
        return (is_stateful(node) or "seed2" in node.attr) and not _HARMLESS.fullmatch(node.op)


def is_stateful(node: Any) -> bool:
    definition = op_def(node.op)
    return definition is None or bool(definition.is_stateful)


def references(node: Any) -> List[Any]:
    """The functions in its attributes."""
    values = [node.attr[key] for key in sorted(node.attr)]
    found = [value.func for value in values if value.HasField("func")]
    return found + [reference for value in values for reference in value.list.func]
