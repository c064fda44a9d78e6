"""Makes a dataset's op again, over other inputs or with another function."""

from typing import Any, Dict, Sequence

from tensorflow.python.data.ops import dataset_ops
from tensorflow.python.framework import dtypes
from tensorflow.python.ops import gen_dataset_ops, gen_experimental_dataset_ops, math_ops

Arguments = Dict[str, Any]


def structure(dataset: Any) -> Arguments:
    if hasattr(dataset, "_flat_structure"):
        return dict(dataset._flat_structure)
    return dict(dataset_ops.flat_structure(dataset))


def keyed(plain: Arguments) -> Arguments:
    """A structure with a key after each element."""
    return {
        **plain,
        "output_types": [*plain["output_types"], dtypes.int64],
        "output_shapes": [*plain["output_shapes"], [2]],
    }


def common(dataset: Any) -> Arguments:
    """Types, shapes and, where datasets have one, the name."""
    return getattr(dataset, "_common_args", None) or structure(dataset)


def _settings(dataset: Any, *names: str) -> Arguments:
    """Those that this version has."""
    return {name: getattr(dataset, f"_{name}") for name in names if hasattr(dataset, f"_{name}")}


def map_(dataset: Any, arguments: Arguments, parallel: bool) -> Any:
    arguments.update(_settings(dataset, "use_inter_op_parallelism", "preserve_cardinality"))
    if not parallel:
        return gen_dataset_ops.map_dataset(**arguments, **_settings(dataset, "force_synchronous"))
    arguments.update(_settings(dataset, "use_unbounded_threadpool"))
    calls = math_ops.cast(dataset._num_parallel_calls, dtypes.int64)  # 2.2 may have an int32.
    return gen_dataset_ops.parallel_map_dataset_v2(
        **arguments, num_parallel_calls=calls, deterministic="true"
    )


def map_and_batch(dataset: Any, arguments: Arguments, parallel: bool) -> Any:
    module = gen_experimental_dataset_ops
    make = getattr(module, "map_and_batch_dataset", module.experimental_map_and_batch_dataset)
    return make(
        **arguments,
        batch_size=dataset._batch_size_t,
        num_parallel_calls=dataset._num_parallel_calls_t if parallel else 1,
        drop_remainder=dataset._drop_remainder_t,
        preserve_cardinality=True,
    )


def flat_map(dataset: Any, arguments: Arguments, parallel: bool) -> Any:
    return gen_dataset_ops.flat_map_dataset(**arguments)


def interleave(dataset: Any, arguments: Arguments, parallel: bool) -> Any:
    arguments.update(_settings(dataset, "cycle_length", "block_length"))
    if not parallel:
        return gen_dataset_ops.interleave_dataset(**arguments)
    arguments.update(_settings(dataset, "buffer_output_elements", "prefetch_input_elements"))
    # The experimental form has a thread for each dataset of its cycle.
    calls = getattr(dataset, "_num_parallel_calls", dataset._cycle_length)
    return gen_dataset_ops.parallel_interleave_dataset_v4(
        **arguments, num_parallel_calls=calls, deterministic="true"
    )


def filter_(dataset: Any, arguments: Arguments, parallel: bool) -> Any:
    return gen_dataset_ops.filter_dataset(**arguments)


def take_while(dataset: Any, arguments: Arguments, parallel: bool) -> Any:
    return gen_experimental_dataset_ops.take_while_dataset(**arguments)


def take(dataset: Any, inputs: Sequence[Any]) -> Any:
    return gen_dataset_ops.take_dataset(inputs[0], dataset._count, **common(dataset))


def zip_(dataset: Any, inputs: Sequence[Any]) -> Any:
    return gen_dataset_ops.zip_dataset(inputs, **common(dataset))


def directed_interleave(dataset: Any, inputs: Sequence[Any]) -> Any:
    arguments = {**_settings(dataset, "stop_on_empty_dataset"), **structure(dataset)}
    make = gen_experimental_dataset_ops.directed_interleave_dataset
    return make(inputs[0], inputs[1:], **arguments)


def concatenate(dataset: Any, inputs: Sequence[Any]) -> Any:
    return gen_dataset_ops.concatenate_dataset(*inputs, **common(dataset))


def shuffle(dataset: Any, generator: Any) -> Any:
    return gen_dataset_ops.shuffle_dataset_v3(
        dataset._input_dataset._variant_tensor,
        seed_generator=generator,
        **_settings(dataset, "buffer_size", "seed", "seed2", "reshuffle_each_iteration"),
        **common(dataset),
    )


def repeat(dataset: Any, variant: Any) -> Any:
    return gen_dataset_ops.repeat_dataset(variant, dataset._count, **common(dataset))
