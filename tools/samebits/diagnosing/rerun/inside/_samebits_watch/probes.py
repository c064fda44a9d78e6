"""Makes a function fingerprint its ops' tensors, and report them in one line at each call."""

import functools
import hashlib
from typing import Any, Dict, List, NamedTuple, Optional, Set, Union

import numpy as np
from tensorflow.python.eager import context
from tensorflow.python.framework import dtypes, kernels, op_def_registry, tensor_util

from . import values

# Each with its stateful form.
CALLS = {
    **dict.fromkeys(["PartitionedCall", "StatefulPartitionedCall"], "StatefulPartitionedCall"),
    **{prefix + op: op for op in ("If", "While", "Case") for prefix in ("", "Stateless")},
}
ONLY_PASS_ON = {"Identity", "IdentityN", "Const", *CALLS}
_UINT8 = dtypes.uint8.as_datatype_enum


class Node(NamedTuple):
    op: str
    name: str
    line: str
    device: str
    settings: str
    inputs: List[int]  # Places in the list of fingerprints and then constants.
    outputs: List[int]


class Plan(NamedTuple):
    nodes: List[Node]
    slots: int  # How many fingerprints a report has.
    constants: List[str]
    kept: List[int]  # The fingerprints whose tensors a report has too.


def callees(node: Any) -> List[Any]:
    attributes = node.attr.values() if node.op in CALLS else ()
    return [f for value in attributes for f in [value.func, *value.list.func] if f.name]


def is_compiled(node_or_function: Any) -> bool:
    return "_XlaMustCompile" in node_or_function.attr and node_or_function.attr["_XlaMustCompile"].b


def add(function: Any, lines: Dict[str, str], number: int, path: str) -> Plan:
    probes = _Probes(function)
    nodes = []
    for node in probes.live_nodes():
        outputs = probes.outputs_of(node)
        op = probes.title(node)
        if op not in ONLY_PASS_ON and values.counts(op, map(probes.type_of, outputs)):
            inputs = [name for name in node.input if name[0] != "^"]
            line = lines.get(node.name, "")
            slots = [probes.slot(name, values.is_in_focus(op, line)) for name in inputs + outputs]
            split = len(inputs)
            own = settings(node)
            nodes.append(Node(op, node.name, line, node.device, own, slots[:split], slots[split:]))
    return probes.report(nodes, number, path)


@functools.lru_cache(maxsize=None)
def placed(op: str, asked: str) -> str:
    """Where the placer is expected to put it, since a running graph does not say."""
    kinds = {kernel.device_type for kernel in kernels.get_registered_kernels_for_op(op).kernel}
    if "CPU" in asked or "GPU" not in kinds or not context.num_gpus():
        return "CPU:0"
    return asked if "GPU" in asked else "GPU:0"


def settings(node: Any) -> str:
    return values.settings((key, _number(value)) for key, value in node.attr.items())


def _number(value: Any) -> Any:
    kind = value.WhichOneof("value")
    return getattr(value, kind) if kind in ("i", "f", "b") else [*value.list.i, *value.list.f]


class _Probes:
    def __init__(self, function: Any) -> None:
        self._function = function
        self._nodes = {node.name: node for node in function.node_def}
        self._types = {argument.name: argument.type for argument in function.signature.input_arg}
        self._used: Dict[str, Set[str]] = {}
        self._slots: Dict[str, int] = {}
        self._prints: List[str] = []
        self._constants = [values.OPAQUE]  # Counted from the end, so by negative places.
        self._kept: Dict[int, str] = {}
        self._first_axis = self._constant(np.int32(0))
        self._method = self._constant(b"farmhash64")

    def live_nodes(self) -> List[Any]:
        """A node that nothing needs is never run, and might fail if it were."""
        pending = [*self._function.ret.values(), *self._function.control_ret.values()]
        while pending:
            name = pending.pop().lstrip("^")
            owner = name.partition(":")[0]
            if owner in self._nodes and owner not in self._used:
                pending += self._nodes[owner].input
            self._used.setdefault(owner, set()).update([name] if ":" in name else [])
        return [node for name, node in self._nodes.items() if name in self._used]

    def title(self, node: Any) -> str:
        if node.op in CALLS and is_compiled(node):
            return "XLA function"
        # Besides an iterator, only the gradient of a branch gives out optionals.
        in_gradient = "grad" in self._function.signature.name or "gradient" in node.name
        return "Identity" if node.op == "OptionalGetValue" and in_gradient else str(node.op)

    def outputs_of(self, node: Any) -> List[str]:
        """A scatter's output is its variable, which is read before anything else can write it."""
        if not node.op.startswith("ResourceScatter"):
            return sorted(self._used[node.name])
        dtype = node.attr["dtype" if "dtype" in node.attr else "T"].type
        read = self._node("ReadVariableOp", [node.input[0], f"^{node.name}"], dtype=dtype)
        self._function.node_def[-1].device = node.device
        for other in self._nodes.values():
            if f"^{node.name}" in other.input:
                other.input.append(f"^{read}")
        self._types[f"{read}:value:0"] = dtype
        return [f"{read}:value:0"]

    def type_of(self, tensor: str) -> int:
        if tensor in self._types:
            return int(self._types[tensor])
        owner, name, index = tensor.split(":")
        node = self._nodes[owner]
        definition = op_def_registry.get(node.op)
        for output in definition.output_arg if definition else ():
            if output.name == name and output.type_list_attr:
                return int(node.attr[output.type_list_attr].list.type[int(index)])
            if output.name == name and (output.type or output.type_attr in node.attr):
                return int(output.type or node.attr[output.type_attr].type)
        return values.VARIANT

    def slot(self, tensor: str, keep: bool) -> int:
        kind, source = self.type_of(tensor), self._nodes.get(tensor.partition(":")[0])
        if kind in (values.RESOURCE, values.VARIANT):
            return -1
        if source is not None and source.op == "Const":
            content = source.attr["value"].tensor.SerializeToString()
            self._constants.insert(0, hashlib.sha1(content).hexdigest()[:16])
            if keep:
                array = tensor_util.MakeNdarray(source.attr["value"].tensor)
                values.keep(self._constants[:1], [array])
            return -len(self._constants)
        if tensor not in self._slots:
            self._slots[tensor] = len(self._prints)
            batch = self._node("ExpandDims", [tensor, self._first_axis], T=kind)
            own = self._node("Fingerprint", [f"{batch}:output:0", self._method], T=kind)
            self._prints.append(f"{own}:fingerprint:0")
        if keep:
            self._kept[self._slots[tensor]] = tensor
        return self._slots[tensor]

    def report(self, nodes: List[Node], number: int, path: str) -> Plan:
        parts = [*self._prints, *[self._constant(np.zeros([0, 8], np.uint8))] * 2]
        joined = self._node("ConcatV2", [*parts, self._first_axis], len(parts), T=_UINT8)
        words = [self._constant(str(number).encode()), self._text(f"{joined}:output:0", _UINT8)]
        words += [self._text(tensor, self.type_of(tensor)) for tensor in self._kept.values()]
        line = self._node("StringJoin", words, len(words), separator=b" ")
        printed = self._node(
            "PrintV2", [f"{line}:output:0"], output_stream=f"file://{path}".encode()
        )
        self._require(printed)
        return Plan(nodes, len(self._prints), self._constants, list(self._kept))

    def _require(self, node: str) -> None:
        """An output waits for it too, so that what uses that output is reported later."""
        function = self._function
        function.signature.is_stateful = True
        function.signature.control_output.append(node)
        function.control_ret[node] = node
        for output in function.signature.output_arg:
            if output.type not in (values.RESOURCE, values.VARIANT):
                copy = self._node(
                    "Identity", [function.ret[output.name], f"^{node}"], T=output.type
                )
                function.node_def[-1].device = ""
                function.ret[output.name] = f"{copy}:output:0"
                return

    def _text(self, tensor: str, kind: int) -> str:
        serialized = self._node("SerializeTensor", [tensor], T=kind)
        return f"{self._node('EncodeBase64', [f'{serialized}:serialized:0'])}:output:0"

    def _constant(self, value: Any) -> str:
        tensor = tensor_util.make_tensor_proto(value)
        name = self._node("Const", [], dtype=tensor.dtype)
        self._function.node_def[-1].attr["value"].tensor.CopyFrom(tensor)
        return f"{name}:output:0"

    def _node(
        self, op: str, inputs: List[str], count: Optional[int] = None, **more: Union[int, bytes]
    ) -> str:
        """Its other attributes are types, or else bytes."""
        name = f"watch_{len(self._function.node_def)}"
        node = self._function.node_def.add(name=name, op=op, input=inputs, device="/device:CPU:0")
        for attribute in op_def_registry.get(op).attr:
            if attribute.HasField("default_value"):
                node.attr[attribute.name].CopyFrom(attribute.default_value)
        if count is not None:
            node.attr["N"].i = count
        for key, value in more.items():
            setattr(node.attr[key], "s" if isinstance(value, bytes) else "type", value)
        return name
