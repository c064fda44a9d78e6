"""Random ops outside datasets. Each returns the values that it drew."""

import functools
import inspect
from typing import Any

import numpy as np
import tensorflow

tf = tensorflow.compat.v2

IMAGE = np.random.RandomState(0).rand(1, 60, 60, 1).astype("float32")


def random_loop(place: Any) -> Any:
    """Stock's iterations reach the generator in any order."""

    def draw(size: Any) -> Any:
        return tf.random.normal([tf.reduce_sum(tf.ones([size], tf.int32))])[:2]

    tf.random.set_seed(1)
    sizes = np.tile(np.array([90_000, 10], "int32"), 32)
    return _distinct(tf.function(lambda: tf.map_fn(draw, sizes, tf.float32))())


def unseeded_pools(place: Any) -> Any:
    """Their regions are new in each call, as on stock."""

    def regions(image: Any) -> Any:
        pools = (tf.nn.fractional_avg_pool, tf.nn.fractional_max_pool)
        return [pool(image, [1, 1.5, 1.5, 1])[1] for pool in pools]

    tf.random.set_seed(1)
    traced = tf.function(regions)
    return _distinct([one for call in (regions, traced) * 2 for one in call(IMAGE)])


def compiled_draws(place: Any) -> Any:
    """They go by their seeds, whichever function is compiled and called first."""
    is_new = "jit_compile" in inspect.signature(tf.function).parameters
    flag = {"jit_compile" if is_new else "experimental_compile": True}

    def draws(global_seed: int, op_seeds: Any) -> Any:
        tf.random.set_seed(global_seed)
        drawn = {}
        for seed in op_seeds:
            pair = tf.function(functools.partial(_pair, seed), autograph=False, **flag)
            drawn[seed] = [*pair(), *pair()]
        return [values for seed in sorted(drawn) for values in drawn[seed]]

    first, reversed_, reseeded = draws(1, [5, 6]), draws(1, [6, 5]), draws(2, [5, 6])
    assert np.array_equal(first, reversed_), "the draws depend on more than their seeds"
    # XLA compiles one function again for each shape, and for each value that gives a shape.
    noise = tf.function(
        lambda like, size: tf.random.uniform([tf.size(like) + size])[:4],
        [tf.TensorSpec([None]), tf.TensorSpec([], tf.int32)],
        autograph=False,
        **flag,
    )
    sizes = [(4, 0), (5, 0), (4, 1), (4, 0)]
    return _distinct(first + reseeded + [noise(tf.ones([n]), more) for n, more in sizes])


def _pair(seed: int) -> Any:
    return [tf.random.uniform([4], seed=seed), tf.random.uniform([4], seed=seed + 9)]


def _distinct(tensors: Any) -> Any:
    rows = np.array([np.array(tensor) for tensor in tensors])
    assert len({row.tobytes() for row in rows}) == len(rows), "two draws got the same values"
    return rows
