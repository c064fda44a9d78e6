"""Turns a random op into its stateless twin. It keeps its name, and so its consumers."""

from typing import Any, Dict, NamedTuple, Optional

from tensorflow.core.framework import types_pb2

from .nodes import INT32, Nodes, data_inputs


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

# With the stateless op that each needs.
RANDOM_OPS = {op: twin.op for op, twin in _TWINS.items()}
RANDOM_OPS["RandomShuffle"] = "StatelessRandomUniform"


def make_stateless(node: Any, seed: str, nodes: Nodes) -> None:
    if node.op == "RandomShuffle":
        _shuffle(node, seed, nodes)
        return
    twin = _TWINS[node.op]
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


def _shuffle(node: Any, seed: str, nodes: Nodes) -> None:
    """Sorts the rows by random doubles. Most lines have no stateless shuffle."""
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
