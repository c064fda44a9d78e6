"""Rewrites a traced function to draw its random values from a key, which is one more argument.

A key has two rows, each of which counts elements. The first starts again in each iterator, and
serves the ops that the program has seeded. The second does not. An op's seed is its row plus a
constant, which is equal for the ops that would agree on stock. Each loop adds a constant to the key
at every iteration. The stateless ops scramble their seeds, so near ones are as good as any.
"""

import hashlib
import itertools
import struct
from collections import Counter
from typing import Any, Dict, List, NamedTuple, Optional, Set

from tensorflow.core.framework import types_pb2

from . import markers, twins
from .nodes import INT32, Nodes, data_inputs, op_def
from .seeds import BY_USER, NO_STEPS
from .survey import LOOPS, READERS, Survey, is_stateful, references

_BRANCHES = ("If", "StatelessIf", "Case", "StatelessCase")
_KEY = "samebits_key"
_STATELESS = {
    "StatefulPartitionedCall": "PartitionedCall",
    "If": "StatelessIf",
    "Case": "StatelessCase",
    "While": "StatelessWhile",
}

_copies = itertools.count()


class _Place(NamedTuple):
    """Where a node is. On stock, ops that run at different times drift apart despite one seed."""

    whole: str  # No other node has it. It holds no node's name, since Keras numbers those.
    loops: int = 0
    guards: str = ""  # The random ops that decide whether it runs.
    branches: str = ""

    def inside(self, call: Any, number: int, function: Any) -> "_Place":
        place = self._replace(whole=f"{self.whole}/{number}")
        if call.op not in _BRANCHES:
            return place._replace(loops=self.loops + (call.op in LOOPS))
        guards = f"{self.guards}/{_seeds_behind(call.input[0], function)}"
        return place._replace(guards=guards, branches=f"{self.branches}/{call.name}")


class Rewrite:
    """`functions` collects the copies, callees first."""

    def __init__(self, survey: Survey, has_seed: bool, is_seed_ours: bool, layer_uses: int) -> None:
        self.functions: List[Any] = []
        self._layer_draws: Dict[int, int] = Counter()
        self._layer_uses = layer_uses
        self._survey = survey
        self._has_seed = has_seed
        self._is_seed_ours = is_seed_ours

    def of_element(self, function: Any, components: int, name: str, keeps_arguments: bool) -> None:
        """A key, if it needs one, is two int64s between the element and the captured tensors."""
        key = None
        copy = self._copy(function)
        if self._survey.keyed_nodes(function):
            nodes, wide, rows = Nodes(copy, _KEY + "s"), types_pb2.DT_INT64, _KEY
            _add_argument(copy, components, wide, shape=None if keeps_arguments else [2])
            if keeps_arguments:  # In its checkpoints, where +det.3 put keys of one number.
                rows = nodes.add("BroadcastTo", [rows, nodes.constant([2])], T=wide, Tidx=INT32)
            # XLA's stateless ops take no wider seed.
            key = nodes.add("Bitcast", [rows], T=wide, type=INT32)
        self._fill(copy, function, key, _Place(name))

    def _copy(self, function: Any) -> Any:
        copy = type(function)()
        copy.CopyFrom(function)
        copy.signature.name += f"_samebits_{next(_copies)}"
        return copy

    def _fill(self, copy: Any, function: Any, key: Optional[str], outer: _Place) -> None:
        survey, nodes = self._survey, Nodes(copy, _KEY + "s")
        keyed = {node.name for node in survey.keyed_nodes(function)} if key else set()
        by_user = _seeded_by_user(function)
        for number, node in enumerate(list(copy.node_def[: len(function.node_def)])):
            place = outer._replace(whole=f"{outer.whole}/{number}")
            own_key = key if node.name in keyed else None
            if survey.is_call(node):
                self._call(node, function, own_key, place)
            elif own_key and node.op in READERS:
                node.input[0] = _nested(nodes, node.input[0], nodes.row(own_key, 1))
            elif own_key:
                seed = self._seed(node, nodes, own_key, place, node.name in by_user)
                twins.make_stateless(node, seed, nodes)
            elif node.op == "Enter":
                node.attr["parallel_iterations"].i = 1
            elif "seed2" in node.attr:
                self._keep_generator(node, place, node.name in by_user)
        copy.signature.is_stateful = any(map(is_stateful, copy.node_def))
        self.functions.append(copy)

    def _seed(self, node: Any, nodes: Nodes, key: str, place: _Place, by_user: bool) -> str:
        if twins.LAYER in node.attr:  # On stock its generator goes on in a new iterator.
            layer, *seed = node.attr[twins.LAYER].list.i
            self._layer_draws[layer] += 1
            name = f"{seed} {self._layer_uses} {self._layer_draws[layer]}" if seed else place.whole
            return _shifted(nodes, nodes.row(key, 1), name)
        self._require_seed(node)
        is_fresh = self._is_seed_ours and not by_user
        row = nodes.row(key, int(is_fresh))
        if is_fresh or not any(_seeds(node)):
            return _shifted(nodes, row, place.whole)
        stream = f"{_seeds(node)} {place.loops} {place.guards} {'' if by_user else place.branches}"
        # Nor do ops that draw different numbers of values stay together.
        size = twins.size_of(node, nodes)
        if isinstance(size, int):
            return _shifted(nodes, row, stream, size)
        by_size = nodes.add("Mul", [size, nodes.constant(_numbers("size"))], "z", T=INT32)
        return nodes.add("AddV2", [_shifted(nodes, row, stream), by_size], "z", T=INT32)

    def _keep_generator(self, node: Any, place: _Place, by_user: bool) -> None:
        self._require_seed(node)
        node.attr[NO_STEPS].b = True
        is_pool = "deterministic" in node.attr  # Its kernel is seeded for each call.
        if not is_pool and (not any(_seeds(node)) or (self._is_seed_ours and not by_user)):
            node.attr["seed2"].i = _numbers(place.whole)[0]

    def _call(self, node: Any, caller: Any, key: Optional[str], place: _Place) -> None:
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
                _add_argument(copy, len(copy.signature.input_arg), INT32, shape=[2, 2])
            if key and is_loop and callee.signature.name == node.attr["body"].func.name:
                copy.signature.output_arg.add(name=f"{_KEY}_next", type=INT32)
                step = _shifted(Nodes(copy, _KEY + "s"), _KEY, f"loop {place.loops}")
                copy.ret[f"{_KEY}_next"] = step
            self._fill(copy, callee, key and _KEY, place.inside(node, number, caller))
            copies.append(copy.signature)

        if key:
            _pass_key(node, key)
        if is_loop and has_state:
            node.attr["parallel_iterations"].i = 1
        if node.op in survey.functions:
            node.op = copies[0].name
        for reference, signature in zip(references(node), copies):
            reference.name = signature.name
        # Else new versions would serialise the map for it, and iterators refuse to be saved.
        stateless = _STATELESS.get(node.op)
        if stateless and op_def(stateless) and not any(one.is_stateful for one in copies):
            node.op = stateless

    def _require_seed(self, node: Any) -> None:
        if not self._has_seed and not any(_seeds(node)):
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
        if any(_seeds(node))
        and (node.attr[BY_USER].b if BY_USER in node.attr else uses[node.attr["seed2"].i] > 1)
    }


def _seeds(node: Any) -> List[int]:
    return [node.attr[name].i if name in node.attr else 0 for name in ("seed", "seed2")]


def _seeds_behind(output: str, function: Any) -> List[List[int]]:
    nodes = {node.name: node for node in function.node_def}
    waiting, seeds = [output], []
    while waiting:
        node = nodes.pop(waiting.pop().partition(":")[0], None)
        if node:
            waiting += node.input
            seeds += [_seeds(node)] if "seed2" in node.attr else []
    return sorted(seeds)


def _nested(nodes: Nodes, dataset: str, row: str) -> str:
    """Its iterator is then told from others by this element's key, and not by their order."""
    marker = nodes.add(markers.OP, [dataset, row], "handle")
    nodes.last.attr["mark"].list.i.extend([markers.Role.NESTED, 0])
    nodes.last.attr["Tothers"].list.type.append(INT32)
    return marker


def _numbers(text: str) -> List[int]:
    """Two odd int32s."""
    return [
        number | 1 for number in struct.unpack_from("<2i", hashlib.sha256(text.encode()).digest())
    ]


def _shifted(nodes: Nodes, key: str, stream: str, size: int = 0) -> str:
    sums = (own + size * step for own, step in zip(_numbers(stream), _numbers("size")))
    offset = nodes.constant([(number + 2**31) % 2**32 - 2**31 for number in sums])
    return nodes.add("AddV2", [key, offset], "z", T=INT32)


def _add_argument(function: Any, index: int, dtype: int, shape: Optional[List[int]]) -> None:
    arguments = function.signature.input_arg
    _insert(arguments, index, name=_KEY, type=dtype)
    if "_input_shapes" in function.attr:
        shapes = function.attr["_input_shapes"].list.shape
        sizes = [{"size": size} for size in shape or ()]
        _insert(shapes, index, dim=sizes, unknown_rank=shape is None)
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
                node.attr[name].list.shape.add(dim=[{"size": 2}] * 2)
        if hasattr(node, "experimental_type"):
            node.ClearField("experimental_type")
    elif "Tin" in node.attr:
        node.attr["Tin"].list.type.append(INT32)
