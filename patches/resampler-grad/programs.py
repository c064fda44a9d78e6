"""Both gradients of tf.contrib.resampler."""

from typing import Any

import numpy as np
import tensorflow

tf = tensorflow.compat.v1


def warped_images(place: Any) -> Any:
    """Points lie inside, in the margin where pixels fade to zero, beyond it, and on pixels."""
    rng = np.random.RandomState(0)
    images = rng.randn(2, 5, 7, 6).astype("float32")
    points = rng.uniform(-2, [8, 6], (2, 20, 15, 2)).astype("float32")
    points[:, 0] = points[:, 0].round()
    points[0, 1, 0] = np.nan
    grad = rng.randn(2, 20, 15, 6).astype("float32")
    with tf.Graph().as_default(), tf.device(place), tf.Session() as session:
        inputs = [tf.placeholder(tf.float32, array.shape) for array in (images, points)]
        gradients = tf.gradients(tensorflow.contrib.resampler.resampler(*inputs), inputs, grad)
        results = session.run(gradients, dict(zip(inputs, (images, points))))
    return np.concatenate([result.ravel() for result in results])
