"""Knows the functions that a program calls, and reads what their watched copies report."""

import base64
import functools
import os
import re
from typing import Any, Iterator, List, NamedTuple

from tensorflow.core.framework import function_pb2, tensor_pb2
from tensorflow.python.eager import context
from tensorflow.python.framework import tensor_util

from . import graphs, journal, probes, values

_REPORTS = os.path.join(journal.FOLDER, "reports")
_ENDS_A_STEP = re.compile(r"(.*/)?(gradient_tape|gradients(_\d+)?)/.*")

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


@functools.lru_cache(maxsize=None)
def named(name: str) -> Function:
    is_step = any(
        _ENDS_A_STEP.fullmatch(node.name) or node.op.startswith("IteratorGetNext")
        for node in nodes(name)
    )
    kind = "XLA function" if probes.is_compiled(_definition(name)) else "tf.function"
    return Function(name, kind, is_step)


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
                        *(
                            node.op,
                            node.name,
                            node.line,
                            probes.placed(node.op, node.device or device),
                        ),
                        node.settings,
                        [digests[slot] for slot in node.inputs],
                        [digests[slot] for slot in node.outputs],
                    ]
                    for node in plan.nodes
                ]
            )


def _definition(name: str) -> Any:
    """Empty on a line that does not give it out."""
    runtime = context.context()
    is_known = hasattr(runtime, "get_function_def") and runtime.has_function(name)
    return runtime.get_function_def(name) if is_known else function_pb2.FunctionDef()


def nodes(name: str) -> Iterator[Any]:
    for node in _definition(name).node_def:
        yield node
        for callee in probes.callees(node):
            yield from nodes(callee.name)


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
    _plans.append(probes.add(function, graphs.lines(function), len(_plans), _REPORTS))
    function.signature.name += "_watched"
    context.context().add_function_def(function)
    return str(function.signature.name)
