"""Reads the nodes of a SavedModel, MetaGraph or GraphDef, without TensorFlow."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, message_factory, text_format
from google.protobuf.message import DecodeError

from samebits.base.errors import InputError
from samebits.diagnosing.audit import nesting
from samebits.model.patchset.manifest import RandomPlace

_MOST_BYTES = 1 << 31  # Protocol buffers' own limit.
# The few fields that we read: each with its number, its type, and whether it repeats.
_MESSAGES = {
    "SavedModel": {"meta_graphs": (2, "MetaGraph", True)},
    "MetaGraph": {"graph_def": (2, "Graph", False)},
    "Graph": {"node": (1, "Node", True), "library": (2, "Library", False)},
    "Library": {"function": (1, "Function", True)},
    "Function": {
        "signature": (1, "Signature", False),
        "node_def": (3, "Node", True),
        "attr": (5, "Attribute", True),
    },
    "Signature": {"name": (1, "string", False)},
    "Node": {
        "name": (1, "string", False),
        "op": (2, "string", False),
        "input": (3, "string", True),
        "attr": (5, "Attribute", True),
    },
    "Attribute": {"key": (1, "string", False), "value": (2, "Value", False)},
    "Value": {
        "list": (1, "List", False),
        "i": (3, "int64", False),
        "b": (5, "bool", False),
        "type": (6, "Type", False),
        "func": (10, "Signature", False),
    },
    "List": {"func": (9, "Signature", True)},
}
_TYPES = "INVALID FLOAT DOUBLE INT32 UINT8 INT16 INT8 STRING COMPLEX64 INT64 BOOL QINT8 QUINT8"
_TYPES += " QINT32 BFLOAT16 QINT16 QUINT16 UINT16 COMPLEX128 HALF RESOURCE VARIANT UINT32 UINT64"
_NAMES = dict(enumerate(_TYPES.split()))
_INEXACT = {n for n, name in _NAMES.items() if re.search("FLOAT|DOUBLE|COMPLEX|HALF", name)}


@dataclass(frozen=True)
class Node:
    name: str
    op: str
    function: str
    inputs: int
    numbers: dict[str, int]  # Its integer and Boolean attributes. Defaults may be left out.
    is_inexact: bool  # Unless it says that its type is one whose sums have no order.
    within: dict[RandomPlace, str]  # The name of each such thing that runs it.
    types: frozenset[str]  # That its attributes name, such as FLOAT.

    @property
    def is_compiled(self) -> bool:
        return "xla" in self.within


def nodes_in(path: Path) -> list[Node]:
    if path.is_dir():
        files = [
            file for name in ("pb", "pbtxt") if (file := path / f"saved_model.{name}").is_file()
        ]
        if not files:
            raise InputError(f"There is no saved_model.pb in {path}.")
        path = files[0]
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.stat().st_size >= _MOST_BYTES:
        raise InputError(f"{path} is over 2 GiB, which is too large for a graph.")
    data = path.read_bytes()
    for kind in ("Graph", "SavedModel", "MetaGraph"):
        nodes = [node for graph in _graphs(kind, data) for node in _nodes(graph)]
        if nodes and all(node.op.isidentifier() or ">" in node.op for node in nodes):
            return nodes
    remedy = "If it is a Keras file, export it with model.export or tf.saved_model.save."
    raise InputError(f"{path} is not a SavedModel, a GraphDef or a wheel.", remedy)


def _graphs(kind: str, data: bytes) -> list[Any]:
    message = _classes()[kind]()
    try:
        message.ParseFromString(data)
    except DecodeError:
        message.Clear()
    if not message.ListFields():
        try:
            text_format.Parse(data.decode(), message, allow_unknown_field=True)
        except (text_format.ParseError, UnicodeDecodeError, RecursionError):
            return []
    holders = message.meta_graphs if kind == "SavedModel" else [message]
    return [holder if kind == "Graph" else holder.graph_def for holder in holders]


def _nodes(graph: Any) -> Iterator[Node]:
    bodies = {"": graph.node} | {one.signature.name: one.node_def for one in graph.library.function}
    holders = nesting.holders(bodies, graph.library.function)
    for name, nodes in bodies.items():
        for node in nodes:
            values = {attribute.key: attribute.value for attribute in node.attr}
            types = [values[key].type for key in ("T", "Tparams", "dtype") if key in values]
            yield Node(
                node.name,
                node.op,
                name,
                inputs=sum(not source.startswith("^") for source in node.input),
                numbers={key: value.i or value.b for key, value in values.items()},
                is_inexact=not types or types[0] % 100 in _INEXACT,
                within=holders.get((name, node.name), {}),
                types=frozenset(
                    _NAMES.get(v.type % 100, "OTHER") for v in values.values() if v.type
                ),
            )


@functools.cache
def _classes() -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="graph.proto", syntax="proto3")
    types = file.enum_type.add(name="Type")
    for number, name in enumerate(_TYPES.split()):
        types.value.add(name=f"DT_{name}", number=number)
        types.value.add(name=f"DT_{name}_REF", number=number + 100)
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for key, (number, kind, repeats) in fields.items():
            field = message.field.add(name=key, number=number)
            field.label = field.LABEL_REPEATED if repeats else field.LABEL_OPTIONAL
            if kind.islower():
                field.type = getattr(field, f"TYPE_{kind.upper()}")
            else:
                field.type = field.TYPE_ENUM if kind == "Type" else field.TYPE_MESSAGE
                field.type_name = f".{kind}"
    return dict(message_factory.GetMessages([file]))
