"""A control for the versions on which the calls have none."""

from typing import Any

import numpy as np
import tensorflow

tf = tensorflow.compat.v1


def shared_image(place: Any) -> Any:
    """Without cuDNN, stock's GPU kernel reuses an image that nothing else holds as its output, and
    clears it before reading it. Here the op holds the image twice, so that only the race is left.
    """
    image, grad = np.random.RandomState(0).randn(2, 2, 13, 16, 8).astype("float32")
    with tf.Graph().as_default(), tf.device(place), tf.Session() as session:
        x = tf.placeholder(tf.float32)
        window = {"ksize": [1, 4, 4, 1], "strides": [1, 1, 1, 1], "padding": "SAME"}
        gradient = tf.raw_ops.MaxPoolGrad(orig_input=x, orig_output=x, grad=grad, **window)
        return session.run(gradient, {x: image})
