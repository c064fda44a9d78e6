"""Rewrites a traced function to draw its random values from a key, which is one more argument.

An element's key is its epoch's plus its index. An op's seed is that key plus a constant: of the
user's op seed if there is one, and else of the op's place. Each loop adds a constant to the key
at every iteration. The stateless ops scramble their seeds, so near ones are as good as any.
"""

import hashlib
import itertools
import struct
from collections import Counter
from typing import Any, List, Optional, Set

from tensorflow.core.framework import types_pb2

from . import twins
from .nodes import INT32, Nodes, data_inputs
from .seeds import BY_USER
from .survey import LOOPS, Survey, is_stateful, op_def, references

_KEY = "samebits_key"
_STATELESS = {
    "StatefulPartitionedCall": "PartitionedCall",
    "If": "StatelessIf",
    "Case": "StatelessCase",
    "While": "StatelessWhile",
}

_copies = itertools.count()


class Rewrite:
    """`functions` collects the copies, callees first."""

    def __init__(self, survey: Survey, global_seed: Optional[int]) -> None:
        self.functions: List[Any] = []
        self._survey = survey
        self._global_seed = global_seed

    def of_element(self, function: Any, components: int, place: str) -> None:
        """A key, if it needs one, is an int64 between the element and the captured tensors."""
        key = None
        copy = self._copy(function)
        if self._survey.keyed_nodes(function):
            _add_argument(copy, components, types_pb2.DT_INT64, shape=[])
            # XLA's stateless ops take no wider seed.
            key = Nodes(copy, _KEY + "s").add("Bitcast", [_KEY], T=types_pb2.DT_INT64, type=INT32)
        self._fill(copy, function, key, place, depth=0)

    def _copy(self, function: Any) -> Any:
        copy = type(function)()
        copy.CopyFrom(function)
        copy.signature.name += f"_samebits_{next(_copies)}"
        return copy

    def _fill(self, copy: Any, function: Any, key: Optional[str], place: str, depth: int) -> None:
        survey = self._survey
        keyed = {node.name for node in survey.keyed_nodes(function)} if key else set()
        by_user = _seeded_by_user(function)
        for node in list(copy.node_def[: len(function.node_def)]):
            own_place = f"{place}/{node.name}"
            if survey.is_call(node):
                self._call(node, key if node.name in keyed else None, own_place, depth)
            elif node.name in keyed and key:
                self._require_seed(node)
                nodes = Nodes(copy, _KEY + "s")
                stream = f"seed {node.attr['seed2'].i}" if node.name in by_user else own_place
                twins.make_stateless(node, _shifted(nodes, key, stream), nodes)
            elif node.op == "Enter":
                node.attr["parallel_iterations"].i = 1
            elif "seed2" in node.attr and node.name not in by_user:
                self._require_seed(node)
                node.attr["seed"].i = self._global_seed or 0
                node.attr["seed2"].i = _numbers(own_place)[0]
        copy.signature.is_stateful = any(map(is_stateful, copy.node_def))
        self.functions.append(copy)

    def _call(self, node: Any, key: Optional[str], place: str, depth: int) -> None:
        survey = self._survey
        callees = survey.callees(node)
        has_state = any(any(survey.lasting_state(callee, bool(key))) for callee in callees)
        if not (key or has_state):
            return
        is_loop = node.op in LOOPS
        copies = []
        for number, callee in enumerate(callees):
            copy = self._copy(callee)
            if key:
                _add_argument(copy, len(copy.signature.input_arg), INT32, shape=[2])
            if key and is_loop and callee.signature.name == node.attr["body"].func.name:
                copy.signature.output_arg.add(name=f"{_KEY}_next", type=INT32)
                step = _shifted(Nodes(copy, _KEY + "s"), _KEY, f"loop {depth}")
                copy.ret[f"{_KEY}_next"] = step
            self._fill(copy, callee, key and _KEY, f"{place}/{number}", depth + is_loop)
            copies.append(copy.signature)

        if key:
            _pass_key(node, key)
        if is_loop and has_state:
            node.attr["parallel_iterations"].i = 1
        if node.op in survey.functions:
            node.op = copies[0].name
        for reference, signature in zip(references(node), copies):
            reference.name = signature.name
        # Else new lines would serialise the map for it, and iterators refuse to be saved.
        stateless = _STATELESS.get(node.op)
        if stateless and op_def(stateless) and not any(one.is_stateful for one in copies):
            node.op = stateless

    def _require_seed(self, node: Any) -> None:
        if self._global_seed is None and not (node.attr["seed"].i or node.attr["seed2"].i):
            raise RuntimeError(
                "Random ops require a seed to be set when determinism is enabled, and "
                f"{node.op} in this dataset has none. Call tf.determinism.enable(seed=1) first."
            )


def _seeded_by_user(function: Any) -> Set[str]:
    """An op that was traced with determinism off has no mark. Only a user repeats a seed."""
    random = [node for node in function.node_def if "seed2" in node.attr]
    uses = Counter(node.attr["seed2"].i for node in random if node.attr["seed"].i)
    return {
        node.name
        for node in random
        if (node.attr["seed"].i or node.attr["seed2"].i)
        and (node.attr[BY_USER].b if BY_USER in node.attr else uses[node.attr["seed2"].i] > 1)
    }


def _numbers(text: str) -> List[int]:
    """Two odd int32s."""
    return [
        number | 1 for number in struct.unpack_from("<2i", hashlib.sha256(text.encode()).digest())
    ]


def _shifted(nodes: Nodes, key: str, stream: str) -> str:
    return nodes.add("AddV2", [key, nodes.constant(_numbers(stream))], "z", T=INT32)


def _add_argument(function: Any, index: int, dtype: int, shape: List[int]) -> None:
    arguments = function.signature.input_arg
    _insert(arguments, index, name=_KEY, type=dtype)
    if "_input_shapes" in function.attr:
        shapes = function.attr["_input_shapes"].list.shape
        _insert(shapes, index, dim=[{"size": size} for size in shape])
    for later in reversed(range(index, len(arguments) - 1)):
        if later in function.arg_attr:
            function.arg_attr[later + 1].CopyFrom(function.arg_attr[later])
            del function.arg_attr[later]
        if later in function.resource_arg_unique_id:
            function.resource_arg_unique_id[later + 1] = function.resource_arg_unique_id.pop(later)


def _insert(messages: Any, index: int, **fields: Any) -> None:
    """Not every implementation of protobuf has this."""
    later = [message.SerializeToString() for message in messages[index:]]
    del messages[index:]
    messages.add(**fields)
    for message in later:
        messages.add().ParseFromString(message)


def _pass_key(node: Any, key: str) -> None:
    node.input.insert(data_inputs(node), key)
    if node.op in LOOPS:
        node.attr["T"].list.type.append(INT32)
        for name in ("output_shapes", "_output_shapes"):
            if name in node.attr and node.attr[name].list.shape:
                node.attr[name].list.shape.add().dim.add(size=2)
        if hasattr(node, "experimental_type"):
            node.ClearField("experimental_type")
    elif "Tin" in node.attr:
        node.attr["Tin"].list.type.append(INT32)
