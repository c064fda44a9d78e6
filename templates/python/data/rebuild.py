"""Makes a dataset's op again: with keys for its function, in order, and serial if it must be."""

import itertools
import logging
import weakref
from contextlib import suppress
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence

from tensorflow.python.data.ops import dataset_ops
from tensorflow.python.eager import context
from tensorflow.python.framework import config, dtypes, function, ops
from tensorflow.python.ops import gen_dataset_ops, gen_experimental_dataset_ops, math_ops

from . import iterators
from .keys import Epochs
from .rewrite import Rewrite
from .survey import Survey

# Before 2.3, a shuffle's count is not saved with its iterator, or does not outlive it.
_CAN_KEY = hasattr(gen_dataset_ops, "shuffle_dataset_v3")
# From 2.7 stock keeps the order itself. Before 2.2 only an option can give it up.
_MUST_ORDER = hasattr(gen_dataset_ops, "parallel_map_dataset_v2") and not hasattr(
    config, "enable_op_determinism"
)

_functions_seen: "weakref.WeakKeyDictionary[Any, Iterator[int]]" = weakref.WeakKeyDictionary()


class _Kind(NamedTuple):
    name: str
    is_parallel: bool
    # Takes the dataset, the arguments that all these ops have, and whether to be parallel.
    make: Callable[[Any, Dict[str, Any], bool], Any]


def repeatable(dataset: Any, variant: Any) -> Any:
    classes = [base.__name__.lstrip("_") for base in type(dataset).__mro__]
    if "ZipDataset" in classes:
        iterators.align(dataset)  # Not every way of iterating it passes through Python.
    kind = next((_KINDS[name] for name in classes if name in _KINDS), None)
    if kind is None or not hasattr(dataset, "_map_func"):
        return variant

    traced = dataset._map_func.function
    top, *called = _definitions(traced)
    survey = Survey(called, _CAN_KEY)
    needs_keys = bool(survey.keyed_nodes(top))
    state = list(dict.fromkeys(node.op for node in survey.lasting_state(top)))
    if not (needs_keys or state or (kind.is_parallel and _MUST_ORDER)):
        return variant

    source, name = dataset._input_dataset._variant_tensor, traced
    if needs_keys or state:
        rewrite = Rewrite(survey, _global_seed())
        components = len(top.signature.input_arg) - len(traced.captured_inputs)
        is_random = needs_keys or any("seed2" in node.attr for node in survey.lasting_state(top))
        rewrite.of_element(top, components, str(_next_number() if is_random else 0))
        name = _register(rewrite.functions, dataset)
        if not context.executing_eagerly():
            # Stock's op stays in the graph, unused. Its state must not count against that graph.
            variant.op._set_func_attr("f", name)
    if needs_keys:
        epochs = Epochs.of_global_seed()
        source = _with_keys(dataset._input_dataset, epochs.keys())
        if context.executing_eagerly():
            dataset._samebits_epochs = epochs
    if state and kind.is_parallel:
        logging.getLogger("tensorflow").warning(
            "This %s runs serially so that it repeats. Its function has state that cannot be "
            "made stateless%s: %s.",
            kind.name,
            "" if _CAN_KEY else " before TensorFlow 2.3",
            ", ".join(state),
        )
    arguments = {"input_dataset": source, "other_arguments": traced.captured_inputs, "f": name}
    return kind.make(dataset, {**arguments, **_structure(dataset)}, kind.is_parallel and not state)


def _definitions(traced: Any) -> List[Any]:
    """Its own, and then those of the functions that it calls."""
    if hasattr(traced, "graph"):
        own = getattr(traced, "function_def", None) or traced._inference_function.definition
        return [own, *map(_definition, traced.graph._functions.values())]
    return [traced.definition, *map(_definition, traced._sub_functions.values())]


def _definition(called: Any) -> Any:
    return getattr(called, "cached_definition", None) or called.definition


def _global_seed() -> Optional[int]:
    eager = context.executing_eagerly()
    seed = context.global_seed() if eager else ops.get_default_graph().seed
    return None if seed is None else int(seed) % 2**63


def _next_number() -> int:
    """Tells maps apart. It starts again with a new graph, or with a new global seed."""
    with ops.init_scope():
        eager = context.executing_eagerly()
        owner = getattr(context.context(), "_rng", None) if eager else ops.get_default_graph()
    return next(_functions_seen.setdefault(owner, itertools.count())) if owner else 0


def _register(definitions: Sequence[Any], dataset: Any) -> str:
    """Returns the name of the last."""
    graph, eager = ops.get_default_graph(), context.executing_eagerly()
    for definition in definitions:
        if not eager:
            function._from_definition(definition).add_to_graph(graph)
        if ops.executing_eagerly_outside_functions():
            context.context().add_function_def(definition)
            owner = dataset if eager else graph
            weakref.finalize(owner, _forget, definition.signature.name).atexit = False
    return str(definitions[-1].signature.name)


def _forget(name: str) -> None:
    with suppress(Exception):  # 1.14 cannot, and the context may be another by now.
        context.context().remove_function(name)


def _with_keys(elements: Any, keys: Any) -> Any:
    flat = elements._flat_structure
    return gen_dataset_ops.zip_dataset(
        [elements._variant_tensor, keys._variant_tensor],
        output_types=[*flat["output_types"], dtypes.int64],
        output_shapes=[*flat["output_shapes"], []],
    )


def _structure(dataset: Any) -> Any:
    """Types, shapes and, where datasets have one, the name."""
    for attribute in ("_common_args", "_flat_structure"):
        if hasattr(dataset, attribute):
            return getattr(dataset, attribute)
    return dataset_ops.flat_structure(dataset)


def _settings(dataset: Any, *names: str) -> Dict[str, Any]:
    """Those that this line has."""
    return {name: getattr(dataset, f"_{name}") for name in names if hasattr(dataset, f"_{name}")}


def _map(dataset: Any, arguments: Dict[str, Any], parallel: bool) -> Any:
    arguments.update(_settings(dataset, "use_inter_op_parallelism", "preserve_cardinality"))
    if not parallel:
        return gen_dataset_ops.map_dataset(**arguments, **_settings(dataset, "force_synchronous"))
    arguments.update(_settings(dataset, "use_unbounded_threadpool"))
    calls = math_ops.cast(dataset._num_parallel_calls, dtypes.int64)  # 2.2 may have an int32.
    return gen_dataset_ops.parallel_map_dataset_v2(
        **arguments, num_parallel_calls=calls, deterministic="true"
    )


def _map_and_batch(dataset: Any, arguments: Dict[str, Any], parallel: bool) -> Any:
    module = gen_experimental_dataset_ops
    make = getattr(module, "map_and_batch_dataset", module.experimental_map_and_batch_dataset)
    return make(
        **arguments,
        batch_size=dataset._batch_size_t,
        num_parallel_calls=dataset._num_parallel_calls_t if parallel else 1,
        drop_remainder=dataset._drop_remainder_t,
        preserve_cardinality=True,
    )


def _flat_map(dataset: Any, arguments: Dict[str, Any], parallel: bool) -> Any:
    return gen_dataset_ops.flat_map_dataset(**arguments)


def _interleave(dataset: Any, arguments: Dict[str, Any], parallel: bool) -> Any:
    arguments.update(_settings(dataset, "cycle_length", "block_length"))
    if not parallel:
        return gen_dataset_ops.interleave_dataset(**arguments)
    arguments.update(_settings(dataset, "buffer_output_elements", "prefetch_input_elements"))
    # The experimental form has a thread for each dataset of its cycle.
    calls = getattr(dataset, "_num_parallel_calls", dataset._cycle_length)
    return gen_dataset_ops.parallel_interleave_dataset_v4(
        **arguments, num_parallel_calls=calls, deterministic="true"
    )


_KINDS = {
    "MapDataset": _Kind("map", False, _map),
    "ParallelMapDataset": _Kind("map", True, _map),
    "MapAndBatchDataset": _Kind("map_and_batch", True, _map_and_batch),
    "FlatMapDataset": _Kind("flat_map", False, _flat_map),
    "InterleaveDataset": _Kind("interleave", False, _interleave),
    "ParallelInterleaveDataset": _Kind("interleave", True, _interleave),
}
