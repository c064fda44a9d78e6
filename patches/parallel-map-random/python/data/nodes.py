"""Adds nodes to a FunctionDef."""

from typing import Any, Dict, Sequence

from tensorflow.core.framework import types_pb2
from tensorflow.python.framework import op_def_registry, tensor_util

INT32 = types_pb2.DT_INT32


class Nodes:
    """Each method returns the name of its node's output. Attributes are types."""

    def __init__(self, function: Any, prefix: str) -> None:
        self._function = function
        self._prefix = prefix
        self._rows: Dict[str, str] = {}

    def add(self, op: str, inputs: Sequence[str], output: str = "output", **types: int) -> str:
        name = f"{self._prefix}/{op}_{len(self._function.node_def)}"
        node = self._function.node_def.add(name=name, op=op, input=inputs)
        for key, value in types.items():
            node.attr[key].type = value
        return f"{name}:{output}:0"

    @property
    def last(self) -> Any:
        return self._function.node_def[-1]

    def constant(self, value: Any) -> str:
        output = self.add("Const", [], dtype=INT32)
        tensor = tensor_util.make_tensor_proto(value, INT32)
        self.last.attr["value"].tensor.CopyFrom(tensor)
        return output

    def value_of(self, output: str) -> Any:
        """None unless it is a constant's."""
        for node in self._function.node_def:
            if node.op == "Const" and output == f"{node.name}:output:0":
                return tensor_util.MakeNdarray(node.attr["value"].tensor)
        return None

    def row(self, pair: str, row: int) -> str:
        """One of an int32 tensor's two."""
        if pair not in self._rows:
            self._rows[pair] = self.add("Unpack", [pair], T=INT32)[:-1]
            self.last.attr["num"].i = 2
        return f"{self._rows[pair]}{row}"

    def concatenate(self, first: str, second: str, dtype: int) -> str:
        output = self.add("ConcatV2", [first, second, self.constant(0)], T=dtype, Tidx=INT32)
        self.last.attr["N"].i = 2
        return output

    def rename(self, outputs: Dict[str, str]) -> None:
        """In every node that reads them, and among the results."""
        for node in self._function.node_def:
            node.input[:] = [outputs.get(name, name) for name in node.input]
        for result, name in list(self._function.ret.items()):
            self._function.ret[result] = outputs.get(name, name)


def op_def(op: str) -> Any:
    """None if this version has no such op."""
    if hasattr(op_def_registry, "get"):
        return op_def_registry.get(op)
    return op_def_registry.get_registered_ops().get(op)


def data_inputs(node: Any) -> int:
    """Control inputs come after these."""
    return sum(not name.startswith("^") for name in node.input)
