"""The API, as a program uses it."""

import random
from typing import Any

import numpy as np
import tensorflow as tf


def one_call(place: Any) -> Any:
    """Draws from each source that `enable` seeds."""
    tf.config.experimental.enable_op_determinism()
    tf.determinism.enable(seed=1)
    status = tf.determinism.status()
    assert status.patches, status
    layer = tf.keras.layers.Dense(4)
    layer.build((1, 1))
    drawn = [random.random(), np.random.rand(), tf.random.uniform([4]), layer.get_weights()[0]]
    return np.concatenate([np.ravel(values) for values in drawn])
