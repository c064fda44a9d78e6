"""Input pipelines as users write them. Each returns the values that it drew."""

import time
from typing import Any, Callable, Optional

import numpy as np
import tensorflow

tf = tensorflow.compat.v2

CALLS = 15
IMAGE = np.random.RandomState(0).rand(48, 48, 3).astype("float32")


def random_map(place: Any) -> Any:
    """Old versions race here. New ones give up the parallelism."""

    def augment(index: Any) -> Any:
        image = tf.image.random_flip_left_right(tf.image.random_hue(IMAGE, 0.04))
        return tf.reshape(image + tf.random.normal(IMAGE.shape), [-1])[:8]

    return _distinct(_values(_seeded(augment, CALLS).repeat(2)))


def looped_map(place: Any) -> Any:
    """A loop's iterations race on every version, even in a serial map."""

    def draw(index: Any) -> Any:
        rows = tf.fill([12], index)
        return tf.map_fn(lambda row: tf.random.normal([4000 + row])[:2], rows, tf.float32)

    return _distinct(_values(_seeded(draw, CALLS)))


def paired_maps(place: Any) -> Any:
    """An image and its mask, which have one op seed, get the same values."""

    def draw(index: Any) -> Any:
        return tf.random.uniform([4000], seed=7)[:4]

    pairs = _values(tf.data.Dataset.zip((_seeded(draw, CALLS), _seeded(draw, None))).repeat(2))
    assert np.array_equal(pairs[:, 0], pairs[:, 1]), "an image and its mask disagree"
    return _distinct(pairs[:, 0])


def stateful_map(place: Any) -> Any:
    """State that cannot be rewritten is used in order."""
    generator = np.random.RandomState(1)

    def draw(index: Any) -> Any:
        time.sleep(0.002 * (index % 8 == 0))
        return generator.rand()

    drawn = _values(_seeded(lambda index: tf.numpy_function(draw, [index], tf.float64), CALLS))
    assert np.array_equal(drawn, np.random.RandomState(1).rand(len(drawn))), "it is out of order"
    return drawn


def short_passes(place: Any) -> Any:
    """On stock, whatever was read ahead in one pass is missing from the next."""

    def draws(calls: Optional[int]) -> Any:
        return _seeded(lambda index: tf.random.uniform([4]), calls)

    drawn = _distinct(_values(draws(CALLS).batch(2).prefetch(4).take(3).repeat(4).unbatch()))
    assert np.array_equal(drawn, _values(draws(None).take(24))), "reading ahead used up values"
    return drawn


def _seeded(function: Callable[[Any], Any], calls: Optional[int]) -> Any:
    tf.random.set_seed(1)
    return tf.data.Dataset.range(64).map(function, calls)


def _values(dataset: Any) -> Any:
    return np.array([np.array(element) for element in dataset])


def _distinct(rows: Any) -> Any:
    assert len({row.tobytes() for row in rows}) == len(rows), "two elements got the same values"
    return rows
