"""Keeps the count of epochs in order, for the iterators that are made eagerly."""

import functools
from typing import Any, Dict, List, Optional, Sequence

from tensorflow.python.data.ops import dataset_ops, optional_ops
from tensorflow.python.eager import context
from tensorflow.python.framework import dtypes, ops
from tensorflow.python.ops import array_ops, gen_dataset_ops

from .keys import Epochs, Seeds

# A new iterator skips to the next multiple of this many epochs. So it does not matter how far
# the last one had read ahead, unless that was across a multiple. A prime is seldom a user's count.
_STRIDE = 47

_optionals = getattr(optional_ops, "gen_optional_ops", gen_dataset_ops)


class Counters:
    """For each of a pipeline's maps, an iterator that shares its count of epochs.

    They are saved with the pipeline's iterator, which forgets the count once a map's input has
    ended. They go first: if that iterator still knows the count, its word is the later one.
    """

    def __init__(self, iterators: Sequence[Any]) -> None:
        self._resources = [iterator._iterator_resource for iterator in iterators]
        self._owners = iterators

    def save(self, resource: Any, external_state_policy: int) -> Any:
        states = [gen_dataset_ops.serialize_iterator(one) for one in self._resources]
        with ops.control_dependencies(states):
            own = array_ops.identity(resource)  # This one does not lead back here.
            states.append(gen_dataset_ops.serialize_iterator(own, external_state_policy))
        # A checkpoint has room for one vector of variants.
        return array_ops.reshape(_optionals.optional_from_value(states), [1])

    def restore(self, resource: Any, saved: Any) -> Any:
        resources = [*self._resources, array_ops.identity(resource)]
        count = len(resources)
        states = _optionals.optional_get_value(
            array_ops.reshape(saved, []), [dtypes.variant] * count, [[None]] * count
        )
        restored: List[Any] = []
        for one, state in zip(resources, states):
            with ops.control_dependencies(restored):
                restored = [gen_dataset_ops.deserialize_iterator(one, state)]
        return restored[0]


def align(root: Any) -> Optional[Counters]:
    """Brings a pipeline's maps to one epoch, even if some have been iterated alone."""
    datasets = _pipeline(root) if context.executing_eagerly() else []
    found = [one._samebits_epochs for one in datasets if hasattr(one, "_samebits_epochs")]
    iterators = [_one_by_one(epochs) for epochs in found]
    used = [_history(epochs.seeds).count_up_to(next(one)) for epochs, one in zip(found, iterators)]
    for iterator, own in zip(iterators, used):
        for _ in range(own, -(-max(used) // _STRIDE) * _STRIDE):
            next(iterator)
    return Counters(iterators) if iterators else None


def _pipeline(root: Any) -> List[Any]:
    found, waiting = {}, [root]
    while waiting:
        dataset = waiting.pop()
        if id(dataset) not in found:
            found[id(dataset)] = dataset
            is_adapter = isinstance(dataset, dataset_ops.DatasetV1Adapter)
            waiting += [dataset._dataset] if is_adapter else dataset._inputs()
    return list(found.values())


def _one_by_one(epochs: Epochs) -> Any:
    """Each step uses up one epoch, and nothing reads ahead."""
    options = type(epochs.draws.options())()
    options.experimental_optimization.apply_default_optimizations = False
    if hasattr(options, "autotune"):
        options.autotune.enabled = False
    else:
        options.experimental_optimization.autotune = False
    return iter(epochs.draws.repeat().with_options(options))


class _History:
    """A shuffle does not say which epoch it is in, so its draws are looked up."""

    def __init__(self, seeds: Seeds) -> None:
        self._coming = _one_by_one(Epochs.of(seeds))
        self._counts: Dict[bytes, int] = {}

    def count_up_to(self, draws: Any) -> int:
        wanted = draws.numpy().tobytes()
        while wanted not in self._counts:
            self._counts[next(self._coming).numpy().tobytes()] = len(self._counts) + 1
        return self._counts[wanted]


_history = functools.lru_cache(maxsize=8)(_History)
