"""Follows a pipeline's sources from each dataset to the next, and puts markers among them.

A marker goes above each op that starts its input late or more than once, to hold the sources'
places meanwhile. One goes beneath each op that may stop reading early, to count what it did read.
The rest are left next to each other, so that stock can still fuse them.
"""

import functools
from collections import Counter
from typing import Any, Callable, Dict, Iterable, List, Optional, Sequence

from tensorflow.python.data.ops import dataset_ops
from tensorflow.python.data.util import nest
from tensorflow.python.eager import context
from tensorflow.python.framework import config, dtypes, ops, tensor_util
from tensorflow.python.ops import gen_dataset_ops, random_ops

from . import functions, markers, remake, seeds
from .functions import Form
from .markers import Role, as_read
from .sources import (
    AS_READ,
    FORKED,
    Source,
    Sources,
    aliased,
    merged,
    sources_of,
    with_sources,
)

_caches_over: "Counter[int]" = Counter()  # By a function's id.
_SHUFFLE_REOPENS = not hasattr(config, "enable_op_determinism")  # Both changed in 2.7.


def repeatable(dataset: Any, variant: Any) -> Any:
    if hasattr(variant, "_samebits_sources"):
        return variant  # It is another dataset's, under a new name.
    stocks = [base for base in type(dataset).__mro__ if ".python.data." in base.__module__]
    name = next(filter(_RULES.__contains__, (base.__name__.lstrip("_") for base in stocks)), None)
    if not functions.CAN_MARK:
        return _function(dataset, variant, _FORMS[name]) if name in _FORMS else variant
    if name in _FORMS:
        return _RULES[name](dataset, variant, _FORMS[name])
    return _RULES.get(name, _regroups)(dataset, variant)


def _beneath(dataset: Any) -> Sources:
    source = getattr(dataset, "_input_dataset", None)
    return sources_of(getattr(source, "_variant_tensor", None))


def _constant(tensor: Any) -> Optional[int]:
    value = tensor_util.constant_value(ops.convert_to_tensor(tensor))
    return None if value is None else int(value)


def _held(
    dataset: Any,
    variant: Any,
    sources: Sequence[Source],
    forked: Iterable[int] = (),
    **options: Any,
) -> Any:
    if sources:
        listed = [one._replace(pace=FORKED if one.id in forked else AS_READ) for one in sources]
        variant = markers.marked(variant, remake.structure(dataset), listed, **options)
    return with_sources(variant, sources)


def _counted(dataset: Any, sources: Sequence[Source], role: Role = Role.HOLD) -> Any:
    """An input that may be cut short."""
    variant = dataset._variant_tensor
    if all(source.pace == AS_READ and not source.alias for source in sources):
        return variant
    marker = markers.marked(variant, remake.structure(dataset), sources, role)
    return with_sources(marker, sources_of(variant))


def _function(dataset: Any, variant: Any, form: Form, must_remake: bool = False) -> Any:
    source = dataset._input_dataset._variant_tensor
    return functions.repeatable(dataset, form, variant, source, must_remake)


def _changed(variant: Any, change: Callable[[Source], Source]) -> Any:
    return with_sources(variant, map(change, sources_of(variant)))


def _passes_on(dataset: Any, variant: Any) -> Any:
    return with_sources(variant, _beneath(dataset))


def _prefetches(dataset: Any, variant: Any) -> Any:
    return _changed(_passes_on(dataset, variant), Source.read_ahead)


def _regroups(dataset: Any, variant: Any) -> Any:
    return _changed(_prefetches(dataset, variant), lambda one: one.regrouped(None))


def _batches(dataset: Any, variant: Any) -> Any:
    """It drops its input at the end, and a checkpoint must still know that iterator's count."""
    size = _constant(dataset._batch_size)
    return _held(dataset, variant, [one.read_ahead().regrouped(size) for one in _beneath(dataset)])


def _maps(dataset: Any, variant: Any, form: Form) -> Any:
    # Stock makes any map parallel that it can.
    return _changed(_function(dataset, variant, form), Source.read_ahead)


def _maps_and_batches(dataset: Any, variant: Any, form: Form) -> Any:
    size = _constant(dataset._batch_size_t)
    return _changed(_maps(dataset, variant, form), lambda one: one.regrouped(size))


def _filters(dataset: Any, variant: Any, form: Form) -> Any:
    return _changed(_function(dataset, variant, form), lambda one: one.regrouped(None))


def _takes_while(dataset: Any, variant: Any, form: Form) -> Any:
    source = _counted(dataset._input_dataset, _beneath(dataset))
    is_other = source is not dataset._input_dataset._variant_tensor
    made = functions.repeatable(dataset, form, variant, source, is_other)
    return _changed(made, lambda one: one.regrouped(1))


def _takes(dataset: Any, variant: Any) -> Any:
    source = _counted(dataset._input_dataset, _beneath(dataset))
    if source is not dataset._input_dataset._variant_tensor:
        variant = remake.take(dataset, [source])
    return _held(dataset, variant, _beneath(dataset))


def _combines(make: Any, role: Role, dataset: Any, variant: Any) -> Any:
    inputs = dataset._inputs()
    groups = aliased([sources_of(one._variant_tensor) for one in inputs])
    above = [one.from_above() for group in groups for one in group]
    if role is Role.SELECTOR and above:  # It counts the other inputs' markers, so each needs one.
        counted = [
            markers.marked(one._variant_tensor, remake.structure(one), group, own)
            for one, group, own in zip(inputs, groups, [role, *[Role.HOLD] * len(inputs)])
        ]
    else:
        counted = [_counted(one, group, role) for one, group in zip(inputs, groups)]
    is_zip = role is Role.ZIP_INPUT
    sources = [one.regrouped(1) if is_zip else one.intermittent() for one in above]
    if any(ours is not one._variant_tensor for ours, one in zip(counted, inputs)):
        variant = make(dataset, counted)
    return _held(dataset, variant, sources)


def _repeats(dataset: Any, variant: Any) -> Any:
    count, beneath = _constant(dataset._count), dataset._input_dataset._variant_tensor
    if not hasattr(beneath, "_samebits_shuffle"):
        return _held(dataset, variant, [one.repeated(count) for one in _beneath(dataset)])
    # Stock fuses the two, so the shuffle's marker moves up.
    shuffled, its_inputs, own = beneath._samebits_shuffle
    inner = _shuffled(one.repeated(count) for one in its_inputs)
    sources = [*inner, *(one.repeated(count) for one in own)]
    kept = [beneath] * context.executing_eagerly()
    return _held(dataset, remake.repeat(dataset, shuffled), sources, kept=kept)


def _shuffled(sources: Iterable[Source]) -> List[Source]:
    found = [one.opened_once_more() if _SHUFFLE_REOPENS else one for one in sources]
    return [one.regrouped(None)._replace(is_prompt=False) for one in found]


def _shuffles(dataset: Any, variant: Any) -> Any:
    own: List[Source] = []
    kept: List[Any] = []
    # A graph makes its shuffles anew in each run, so they have no count to keep.
    if context.executing_eagerly() and dataset._reshuffle_each_iteration in (True, None):
        own = [Source.shuffle()]
        generator, *kept = markers.shuffle_seeds(own[0], dataset._seed, dataset._seed2)
        variant = remake.shuffle(dataset, generator)
    elif seeds.needs_fresh_seed():
        dataset._seed2 = random_ops.random_uniform([], 1, 2**62, dtypes.int64)
        variant = remake.shuffle(dataset, gen_dataset_ops.dummy_seed_generator())
    held = _held(dataset, variant, [*_shuffled(_beneath(dataset)), *own], kept=kept)
    if held is not variant:
        held._samebits_shuffle = variant, _beneath(dataset), own
    return held


def _shuffles_and_repeats(dataset: Any, variant: Any) -> Any:
    count = _constant(dataset._count)
    return _held(dataset, variant, _shuffled(one.repeated(count) for one in _beneath(dataset)))


def _caches(dataset: Any, variant: Any) -> Any:
    sources = tuple(one._replace(is_cached=True) for one in _beneath(dataset))
    if not sources or not context.executing_eagerly():  # Nor does a graph's cache last.
        return _held(dataset, variant, sources)
    first = next((one.id for one in sources if not one.passes), 0)
    _caches_over[first] += bool(first)
    return _held(dataset, variant, sources, role=Role.CACHE, value=_caches_over[first])


def _inner_sources(dataset: Any) -> Sources:
    groups = [functions.sources_in(wrapper) for wrapper in dataset._functions()]
    return tuple(one.repeated(None).intermittent() for one in merged(groups))


def _opens_datasets(dataset: Any, variant: Any, form: Form) -> Any:
    """The sources of flat_map's datasets go on from one to the next. Interleave's are forks."""
    source, inner = dataset._input_dataset, _inner_sources(dataset)
    specs = nest.flatten(source.element_spec)
    is_given_datasets = "Window" not in type(source).__name__ and any(
        isinstance(spec, dataset_ops.DatasetSpec) for spec in specs
    )
    if is_given_datasets:
        inner += (Source.opaque(),)
    # Only the experimental form does not number its datasets.
    made = _function(dataset, variant, form, bool(inner) and hasattr(dataset, "_deterministic"))
    outer = [one.read_ahead().regrouped(None) for one in sources_of(made)]
    is_flat = form.name == "flat_map"
    if not inner:
        return with_sources(made, outer)
    forked = {one.id for one in inner}
    if is_flat and not is_given_datasets and forked.isdisjoint(one.id for one in outer):
        return _held(dataset, made, [*outer, *inner])
    return _held(dataset, made, merged([outer, inner]), forked, role=Role.INTERLEAVE, value=is_flat)


def _groups_by_window(dataset: Any, variant: Any) -> Any:
    outer = [one.regrouped(None) for one in _beneath(dataset)]
    return _held(dataset, variant, merged([outer, _inner_sources(dataset)]))


def _is_sharded(dataset: Any, variant: Any) -> Any:
    sources = tuple(one.regrouped(None) for one in _beneath(dataset))
    worker = _constant(dataset._samebits_worker)
    if worker:
        structure = remake.structure(dataset)
        variant = markers.marked(variant, structure, as_read(sources), Role.WORKER, worker)
    return with_sources(variant, sources)


def _is_opaque(dataset: Any, variant: Any) -> Any:
    return with_sources(variant, [Source.opaque()])


def _has_its_own_iterator(dataset: Any, variant: Any) -> Any:
    return variant


_FORMS = {
    "MapDataset": Form("map", remake.map_),
    "ParallelMapDataset": Form("map", remake.map_, is_parallel=True),
    "MapAndBatchDataset": Form("map_and_batch", remake.map_and_batch, is_parallel=True),
    "FlatMapDataset": Form("flat_map", remake.flat_map),
    "InterleaveDataset": Form("interleave", remake.interleave),
    "ParallelInterleaveDataset": Form("interleave", remake.interleave, is_parallel=True),
    "FilterDataset": Form("filter", remake.filter_, attribute="predicate"),
    "TakeWhileDataset": Form("take_while", remake.take_while, attribute="predicate"),
}

# Any other dataset reads its one input once, to the end, and makes what it likes of it.
_RULES: Dict[Optional[str], Any] = {
    "AssertCardinalityDataset": _passes_on,
    "AutoShardDataset": _is_sharded,
    "BatchDataset": _batches,
    "CacheDataset": _caches,
    "ConcatenateDataset": functools.partial(_combines, remake.concatenate, Role.HOLD),
    "CopyToDeviceDataset": _has_its_own_iterator,
    "DataServiceDatasetV2": _has_its_own_iterator,
    "DirectedInterleaveDataset": functools.partial(
        _combines, remake.directed_interleave, Role.SELECTOR
    ),
    "FilterDataset": _filters,
    "FlatMapDataset": _opens_datasets,
    "GroupByWindowDataset": _groups_by_window,
    "InterleaveDataset": _opens_datasets,
    "MapAndBatchDataset": _maps_and_batches,
    "MapDataset": _maps,
    "OptionsDataset": _passes_on,
    "PaddedBatchDataset": _batches,
    "ParallelBatchDataset": _batches,
    "ParallelInterleaveDataset": _opens_datasets,
    "ParallelMapDataset": _maps,
    "PrefetchDataset": _prefetches,
    "RepeatDataset": _repeats,
    "ShuffleAndRepeatDataset": _shuffles_and_repeats,
    "ShuffleDataset": _shuffles,
    "SnapshotDataset": _caches,
    "TakeDataset": _takes,
    "TakeWhileDataset": _takes_while,
    "VariantDataset": _is_opaque,
    "ZipDataset": functools.partial(_combines, remake.zip_, Role.ZIP_INPUT),
}
