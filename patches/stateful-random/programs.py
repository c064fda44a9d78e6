"""Random ops outside datasets. Each returns the values that it drew."""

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


def _distinct(tensors: Any) -> Any:
    rows = np.array([np.array(tensor) for tensor in tensors])
    assert len({row.tobytes() for row in rows}) == len(rows), "two draws got the same values"
    return rows
