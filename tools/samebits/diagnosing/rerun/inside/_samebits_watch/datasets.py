"""Notes each stage of an input pipeline that may not repeat. Its own ops run out of our sight."""

import functools
import itertools
import re
from typing import Any, Dict, Sequence

from tensorflow.python.data.ops import dataset_ops

from . import functions, journal, places

_PARALLEL = re.compile(r".*(ParallelMap|ParallelInterleave|MapAndBatch)Dataset.*")
_TAKES_SEEDS = re.compile(r"Shuffle\w*Dataset\w*|RandomDataset\w*|Anonymous\w*SeedGenerator")


def watch() -> None:
    with_options = dataset_ops.DatasetV2.with_options

    @functools.wraps(with_options)
    def giving_options(self: Any, options: Any, *rest: Any, **keywords: Any) -> Any:
        if False in (options.experimental_deterministic, getattr(options, "deterministic", None)):
            _note("with_options", "unordered")
        return with_options(self, options, *rest, **keywords)

    dataset_ops.DatasetV2.with_options = giving_options


def note_stage(op: str, inputs: Sequence[Any], attributes: Dict[str, Any]) -> None:
    if _TAKES_SEEDS.fullmatch(op):
        zeros = [one.dtype.name == "int64" and not one._numpy().any() for one in inputs]
        if (True, True) in zip(zeros, zeros[1:]):
            _note(op, "unseeded")
    if attributes.get("sloppy") or attributes.get("deterministic") in ("false", b"false"):
        _note(op, "unordered")
    names = [value.name for value in attributes.values() if hasattr(value, "add_to_graph")]
    for node in itertools.chain.from_iterable(map(functions.nodes, names)):
        if "seed2" in node.attr:
            if not (node.attr["seed"].i or node.attr["seed2"].i):
                _note(node.op, "unseeded")
            elif _PARALLEL.fullmatch(op):
                _note(node.op, "parallel")
            return


def _note(op: str, fault: str) -> None:
    journal.note("dataset", op=op, line=places.here(), fault=fault)
