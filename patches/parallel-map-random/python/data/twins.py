"""Turns a random op into its stateless twin. It keeps its name, and so its consumers."""

from typing import Any, Dict, NamedTuple, Optional, Union

from tensorflow.core.framework import types_pb2

from .nodes import INT32, Nodes, data_inputs, op_def


class Twin(NamedTuple):
    op: str
    seed_input: int
    renamed: Dict[str, str]  # Attributes.
    # The type attributes of the shape and the parameter, if the output has both their shapes.
    batched: Optional[Dict[str, str]] = None


_TWINS = {
    "RandomUniform": Twin("StatelessRandomUniform", 1, {}),
    "RandomStandardNormal": Twin("StatelessRandomNormal", 1, {}),
    "TruncatedNormal": Twin("StatelessTruncatedNormal", 1, {}),
    "RandomUniformInt": Twin("StatelessRandomUniformInt", 1, {"Tout": "dtype"}),
    "Multinomial": Twin("StatelessMultinomial", 2, {}),
    "RandomGamma": Twin(
        "StatelessRandomGammaV2", 1, {"S": "T", "T": "dtype"}, {"out_type": "S", "T": "T"}
    ),
    "RandomPoissonV2": Twin(
        "StatelessRandomPoisson", 1, {"S": "T", "R": "Rtype"}, {"out_type": "S", "T": "R"}
    ),
    "SampleDistortedBoundingBoxV2": Twin("StatelessSampleDistortedBoundingBox", 3, {}),
}

# These are made anew for each call instead, which costs little. They read their inputs by number.
_REMADE = (
    "SampleDistortedBoundingBox",
    "SampleDistortedBoundingBoxV2",
    "LogUniformCandidateSampler",
    "UniformCandidateSampler",
)
_POOLS = ("FractionalAvgPool", "FractionalMaxPool")

# Marks an op that uses a Keras layer's generator: the layer's number, and its seed if it has one.
LAYER = "_samebits_layer"
VARIABLE_OPS = ("ReadVariableOp", "AssignVariableOp")
GENERATOR_OPS = {
    "RngReadAndSkip": "StatelessRandomUniformFullInt",
    "StatefulUniform": "StatelessRandomUniform",
    "StatefulUniformInt": "StatelessRandomUniformInt",
    "StatefulUniformFullInt": "StatelessRandomUniformFullInt",
    "StatefulStandardNormalV2": "StatelessRandomNormal",
    "StatefulTruncatedNormal": "StatelessTruncatedNormal",
}


def can_be_keyed(node: Any) -> bool:
    if LAYER in node.attr:
        return True
    if node.op in _POOLS:
        return "deterministic" not in node.attr or not node.attr["deterministic"].b
    return node.op in _TWINS or node.op in _REMADE or node.op == "RandomShuffle"


def size_of(node: Any, nodes: Nodes) -> Union[int, str]:
    """How many values it draws, or the output that says so. 0 if its first input is no shape."""
    twin = _TWINS.get(node.op)
    if not twin or twin.seed_input != 1:
        return 0
    shape = nodes.value_of(node.input[0])
    if shape is not None:
        return int(shape.prod())
    dtype = node.attr["S" if twin.batched else "T"].type
    size = nodes.add("Prod", [node.input[0], nodes.constant(0)], T=dtype, Tidx=INT32)
    return size if dtype == INT32 else nodes.add("Cast", [size], "y", SrcT=dtype, DstT=INT32)


def make_stateless(node: Any, seed: str, nodes: Nodes) -> None:
    twin = _TWINS.get(node.op)
    if LAYER in node.attr:
        _bypass_generator(node, seed, nodes)
    elif node.op == "RandomShuffle":
        _shuffle(node, seed, nodes)
    elif twin and op_def(twin.op):
        _replace(node, twin, seed, nodes)
    else:
        _wrap(node, seed, nodes)


def _replace(node: Any, twin: Twin, seed: str, nodes: Nodes) -> None:
    if twin.batched:
        types = {key: node.attr[name].type for key, name in twin.batched.items()}
        batch = nodes.add("Shape", [node.input[1]], "output", **types)
        node.input[0] = nodes.concatenate(node.input[0], batch, types["out_type"])
    attrs = {key: value.SerializeToString() for key, value in node.attr.items()}
    node.ClearField("attr")
    for key in attrs.keys() - {"seed", "seed2"}:
        node.attr[twin.renamed.get(key, key)].ParseFromString(attrs[key])
    node.attr["Tseed"].type = INT32
    node.op = twin.op
    node.input.insert(twin.seed_input, seed)


def _bypass_generator(node: Any, seed: str, nodes: Nodes) -> None:
    """The layer's variable is then neither read nor written."""
    inputs, controls = node.input[: data_inputs(node)], node.input[data_inputs(node) :]
    dtype = node.attr["dtype"].type or types_pb2.DT_INT64
    types = {"dtype": dtype, "T": node.attr["shape_dtype"].type or INT32, "Tseed": INT32}
    if node.op == "AssignVariableOp":
        op, inputs, types = "NoOp", [], {}
    elif node.op == "ReadVariableOp":
        op, inputs, types = "Cast", [seed], {"SrcT": INT32, "DstT": dtype}
    elif node.op == "RngReadAndSkip":  # It gives a generator's whole state.
        op, inputs = GENERATOR_OPS[node.op], [nodes.constant([3]), seed]
    else:
        op, inputs = GENERATOR_OPS[node.op], [inputs[2], seed, *inputs[3:]]
    outputs = zip(op_def(node.op).output_arg, op_def(op).output_arg)
    nodes.rename({f"{node.name}:{old.name}:0": f"{node.name}:{new.name}:0" for old, new in outputs})
    node.op, node.input[:] = op, [*inputs, *controls]
    node.ClearField("attr")
    for name, value in types.items():
        node.attr[name].type = value


def _wrap(node: Any, seed: str, nodes: Nodes) -> None:
    definition, count = op_def(node.op), data_inputs(node)
    stock = type(node)(name=node.name, op=node.op, input=["input"] * count)
    for attribute in definition.attr:
        given = node.attr.get(attribute.name, attribute.default_value)
        stock.attr[attribute.name].CopyFrom(given)
    node.ClearField("attr")
    for name, arguments in (("Tin", definition.input_arg), ("Tout", definition.output_arg)):
        node.attr[name].list.type.extend(a.type or stock.attr[a.type_attr].type for a in arguments)
    node.attr["node"].s = stock.SerializeToString(deterministic=True)
    node.op = "SamebitsKeyed"
    node.input.insert(count, seed)
    outputs = enumerate(definition.output_arg)
    nodes.rename({f"{node.name}:{a.name}:0": f"{node.name}:outputs:{i}" for i, a in outputs})


def _shuffle(node: Any, seed: str, nodes: Nodes) -> None:
    """Sorts the rows by random doubles. Most versions have no stateless shuffle."""
    dtype, double, zero = node.attr["T"].type, types_pb2.DT_DOUBLE, nodes.constant(0)
    indices = {"Tindices": INT32, "Taxis": INT32}
    shape = nodes.add("Shape", [node.input[0]], T=dtype, out_type=INT32)
    # With one more axis, a scalar has a row too.
    longer = nodes.concatenate(shape, nodes.constant([1]), INT32)
    rows = nodes.add("Reshape", [node.input[0], longer], T=dtype, Tshape=INT32)
    count, counts = (
        nodes.add("GatherV2", [longer, first, zero], "output", Tparams=INT32, **indices)
        for first in (zero, nodes.constant([0]))
    )
    ranks = nodes.add("StatelessRandomUniform", [counts, seed], dtype=double, T=INT32, Tseed=INT32)
    order = nodes.add("TopKV2", [ranks, count], "indices", T=double)
    shuffled = nodes.add("GatherV2", [rows, order, zero], "output", Tparams=dtype, **indices)
    node.op = "Reshape"
    node.input[:] = [shuffled, shape, *node.input[data_inputs(node) :]]
    node.attr["Tshape"].type = INT32
    del node.attr["seed"], node.attr["seed2"]
