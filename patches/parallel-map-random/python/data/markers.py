"""Makes the datasets that keep a pipeline's ledgers. See marker.h and ledger.h."""

from enum import IntEnum
from typing import Any, Iterable, List, Sequence, Tuple

from tensorflow.core.framework import attr_value_pb2
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import constant_op, dtypes, ops
from tensorflow.python.ops import gen_dataset_ops

from .sources import AS_READ, Source, Sources

OP = "SamebitsMarkerDataset"

_ATTRIBUTE = "_samebits_mark"
_FIELDS = 5


class Role(IntEnum):
    HOLD = 0
    KEY = 1
    STRIP = 2
    ZIP_INPUT = 3
    SELECTOR = 4
    INTERLEAVE = 5
    CACHE = 6
    WORKER = 7
    NESTED = 8


def marked(
    variant: Any,
    structure: Any,
    sources: Iterable[Source],
    role: Role = Role.HOLD,
    value: int = 0,
    kept: Sequence[Any] = (),
) -> Any:
    """`structure` is the marker's own. If it is cut short, sources go on by their paces."""
    fields = [n for one in sources for n in (one.id, one.kind, one.passes, one.pace, one.alias)]
    mark = [int(number) for number in (role, value, *fields)]
    if context.executing_eagerly():
        types = [dtypes.variant.as_datatype_enum] * len(kept)
        return run(OP, 1, [variant, *kept], "mark", mark, "Tothers", types)[0]
    with ops.device(variant.device or None):
        taken = gen_dataset_ops.take_dataset(variant, 2**62, **structure)
    taken.op._set_attr(_ATTRIBUTE, attr_value_pb2.AttrValue(list={"i": mark}))
    return taken


def as_read(sources: Iterable[Source]) -> Sources:
    """For a marker that is cut short only together with one above it."""
    return tuple(source._replace(pace=AS_READ) for source in sources)


def listed_in(functions: Iterable[Any]) -> List[Source]:
    nodes = (node for function in functions for node in function.node_def)
    marks = (node.attr[_ATTRIBUTE].list.i for node in nodes if _ATTRIBUTE in node.attr)
    return [
        Source(*mark[at : at + _FIELDS - 1])
        for mark in marks
        for at in range(2, len(mark), _FIELDS)
    ]


def shuffle_seeds(source: Source, seed: Any, seed2: Any) -> Tuple[Any, Any]:
    """A shuffle's seed generator, and the variant that keeps it alive."""
    stock, _deleter = gen_dataset_ops.anonymous_seed_generator(seed, seed2, True)
    number = constant_op.constant(source.id, dtypes.int64)
    handle, owner = run("SamebitsShuffleSeeds", 2, [stock, number, seed, seed2])
    return handle, owner


def run(op: str, outputs: int, inputs: List[Any], *attributes: Any) -> Any:
    """One of our own ops, eagerly."""
    return execute.execute(op.encode(), outputs, inputs, attributes or None, context.context())
