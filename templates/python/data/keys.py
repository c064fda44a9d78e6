"""A dataset of keys, one for each element, that are fresh in every epoch.

It is made of stock ops with no external state, so it is saved in an iterator's checkpoint and
runs wherever the pipeline is sent. What tells one epoch from the next is a shuffle's own count.
"""

import functools
import weakref
from typing import Any, List, NamedTuple, Tuple

from tensorflow.python.data.ops import dataset_ops
from tensorflow.python.eager import context
from tensorflow.python.framework import constant_op, dtypes, ops, random_seed
from tensorflow.python.ops import gen_dataset_ops, gen_random_ops, math_ops

Seeds = Tuple[int, int]

_OP_SEED = 0x5A3EB175
_ENDLESS = 2**62
# An epoch's first key is a weighted sum of draws, each of six bits, and of the worker's number.
_BUFFER = 64
_DRAWS = 12
_WORKER, *_WEIGHTS = (pow(0x9E3779B97F4A7C15, power, 2**63) for power in range(1, _DRAWS + 2))

_Dataset = dataset_ops.DatasetV2


class Epochs(NamedTuple):
    seeds: Seeds
    draws: Any  # A dataset of one element, which is another in each iteration.

    @classmethod
    def of(cls, seeds: Seeds) -> "Epochs":
        """All with the same seeds go through the same epochs."""
        seed = seeds[0] if context.executing_eagerly() else _drawn_in_graph(seeds)
        return cls(seeds, _shuffled(seed, seeds[1]).batch(_DRAWS).take(1))

    @classmethod
    def of_global_seed(cls) -> "Epochs":
        return cls.of(random_seed.get_seed(_OP_SEED))

    def keys(self) -> Any:
        """An epoch is used up when its first key is asked for, and not by making an iterator."""

        def of_worker(no_file: Any, worker: Any) -> Any:
            # Sharding by file needs every source to read files. It gives each worker a number.
            gen_dataset_ops.tf_record_dataset(no_file, "", 0)
            return self.draws.flat_map(lambda draws: _count_from(draws, worker))

        workers = _Dataset.zip((_Dataset.from_tensors("").repeat(), _Dataset.range(_ENDLESS)))
        keys = workers.flat_map(of_worker)
        # The second part is never reached. It tells `zip` that keys do not limit the cardinality.
        return keys.concatenate(keys.repeat())


def _shuffled(seed: Any, seed2: int) -> Any:
    """With the fused op, because automatic sharding moves a plain shuffle down the pipeline."""
    numbers = _Dataset.range(_ENDLESS)
    arguments = [numbers._variant_tensor, _BUFFER, seed, seed2, 1]
    make = gen_dataset_ops.shuffle_and_repeat_dataset
    if ops.executing_eagerly_outside_functions():
        arguments.append(gen_dataset_ops.dummy_seed_generator())
        make = gen_dataset_ops.shuffle_and_repeat_dataset_v2
    shuffled = make(*arguments, **numbers._flat_structure)
    return dataset_ops._VariantDataset(shuffled, numbers.element_spec)


def _count_from(draws: Any, worker: Any) -> Any:
    first = (math_ops.reduce_sum(draws * _WEIGHTS) + worker * _WORKER) % _ENDLESS
    return _Dataset.range(first, first + (_ENDLESS - 1))


def _drawn_in_graph(seeds: Seeds) -> Any:
    """A graph makes its datasets anew in each run, so each run must seed them anew.

    In another dataset's function, this op is itself rewritten to draw from that one's key.
    """
    graph = ops.get_default_graph()
    drawn = graph._samebits_draws = getattr(graph, "_samebits_draws", {})
    if seeds not in drawn:
        with graph.control_dependencies(None):
            bounds = [constant_op.constant(bound, dtypes.int64) for bound in (1, _ENDLESS)]
            drawn[seeds] = gen_random_ops.random_uniform_int([1], *bounds, *seeds)[0]
        drawn[seeds]._samebits_copy = functools.partial(_one_shot_seed, seeds[0], [])
    return drawn[seeds]


def _one_shot_seed(seed: int, iterators: List[Any], graph: Any) -> Any:
    """A one-shot iterator copies its dataset's ops into `graph`, and refuses random ones."""
    if not any(earlier() is graph for earlier in iterators):
        iterators.append(weakref.ref(graph))
    return constant_op.constant(seed + (len(iterators) << 32), dtypes.int64)
