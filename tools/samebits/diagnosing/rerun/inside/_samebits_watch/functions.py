"""Knows the functions that a program calls, and reads what their watched copies report."""

import base64
import functools
import itertools
import os
import re
from typing import Any, Dict, Iterator, List, NamedTuple, Tuple

from tensorflow.core.framework import function_pb2, tensor_pb2
from tensorflow.python.eager import context
from tensorflow.python.framework import kernels, ops, tensor_util

from . import journal, places, probes, values

_REPORTS = os.path.join(journal.FOLDER, "reports")
_ENDS_A_STEP = re.compile(r"(.*/)?(gradient_tape|gradients(_\d+)?)/.*")
_PARALLEL = re.compile(r".*(ParallelMap|ParallelInterleave|MapAndBatch)Dataset.*")

_graphs: List[Tuple[str, Dict[str, Any]]] = []
_plans: List[probes.Plan] = []


class Function(NamedTuple):
    name: str
    kind: str
    is_step: bool

    @property
    def title(self) -> str:
        return re.sub(r"^__(inference|forward)_|_\d+$", "", self.name)

    @property
    def watched(self) -> str:
        return _watched_copy(self.name)


def record_lines() -> None:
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
        return op

    setattr(ops.Graph, method, creating)


@functools.lru_cache(maxsize=None)
def named(name: str) -> Function:
    is_step = any(
        _ENDS_A_STEP.fullmatch(node.name) or node.op.startswith("IteratorGetNext")
        for node in _nodes(name)
    )
    kind = "XLA function" if probes.is_compiled(_definition(name)) else "tf.function"
    return Function(name, kind, is_step)


def note_randomness(op: str, attributes: Dict[str, Any], line: str) -> None:
    """Of a new dataset, whose own ops run out of our sight."""
    names = [value.name for value in attributes.values() if hasattr(value, "add_to_graph")]
    for node in itertools.chain.from_iterable(map(_nodes, names)):
        if "seed2" in node.attr:
            is_seeded = bool(node.attr["seed"].i or node.attr["seed2"].i)
            is_parallel = bool(_PARALLEL.fullmatch(op))
            journal.note("dataset", op=node.op, line=line, seeded=is_seeded, parallel=is_parallel)
            return


def collect(device: str) -> None:
    """Moves the reports of the call that has just ended to the journal."""
    if not os.path.exists(_REPORTS):
        return
    with open(_REPORTS) as reports:
        os.remove(_REPORTS)
        for report in reports:
            number, *encoded = report.split()
            prints, *kept = (base64.urlsafe_b64decode(text + "==") for text in encoded)
            plan = _plans[int(number)]
            text = prints[len(prints) - 8 * plan.slots :].hex()
            digests = [f"g{text[i : i + 16]}" for i in range(0, len(text), 16)] + plan.constants
            arrays = (tensor_util.MakeNdarray(tensor_pb2.TensorProto.FromString(k)) for k in kept)
            values.keep([digests[slot] for slot in plan.kept], list(arrays))
            journal.write(
                [
                    [
                        *(node.op, node.name, node.line, _placed(node.op, node.device or device)),
                        node.settings,
                        [digests[slot] for slot in node.inputs],
                        [digests[slot] for slot in node.outputs],
                    ]
                    for node in plan.nodes
                ]
            )


@functools.lru_cache(maxsize=None)
def _placed(op: str, asked: str) -> str:
    """Where the placer is expected to put it, since a running function does not say."""
    kinds = {kernel.device_type for kernel in kernels.get_registered_kernels_for_op(op).kernel}
    if "CPU" in asked or "GPU" not in kinds or not context.num_gpus():
        return "CPU:0"
    return asked if "GPU" in asked else "GPU:0"


def _definition(name: str) -> Any:
    """Empty on a line that does not give it out."""
    runtime = context.context()
    is_known = hasattr(runtime, "get_function_def") and runtime.has_function(name)
    return runtime.get_function_def(name) if is_known else function_pb2.FunctionDef()


def _nodes(name: str) -> Iterator[Any]:
    for node in _definition(name).node_def:
        yield node
        for callee in probes.callees(node):
            yield from _nodes(callee.name)


@functools.lru_cache(maxsize=None)
def _watched_copy(name: str) -> str:
    """The program's own graphs are left as they are, since it may save them."""
    function = function_pb2.FunctionDef()
    function.CopyFrom(_definition(name))
    if not function.node_def or probes.is_compiled(function):
        return name
    for node in function.node_def:
        if probes.callees(node) and not probes.is_compiled(node):
            node.op = probes.CALLS[node.op]
            for callee in probes.callees(node):
                callee.name = _watched_copy(callee.name)
    _plans.append(probes.add(function, _lines(function), len(_plans), _REPORTS))
    function.signature.name += "_watched"
    context.context().add_function_def(function)
    return str(function.signature.name)


def _lines(function: Any) -> Dict[str, str]:
    """From the latest of the graphs that are most like it."""

    def likeness(graph: Tuple[str, Dict[str, Any]]) -> Tuple[int, bool]:
        title, made = graph
        return sum(
            node.name in made for node in function.node_def
        ), title in function.signature.name

    _, made = max(reversed(_graphs), key=likeness, default=("", {}))
    return {name: line for name, (_, line) in made.items()}
