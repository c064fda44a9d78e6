"""The matrices that our kernel leaves to stock's."""

from typing import Any

import numpy as np
import tensorflow

tf = tensorflow.compat.v1


def wider_svd(place: Any) -> Any:
    """An empty batch needs no cuSOLVER, so the simulator can run it."""
    with tf.Graph().as_default(), tf.device(place), tf.Session() as session:
        matrices = tf.placeholder(tf.float32)
        outputs = session.run(tf.raw_ops.Svd(input=matrices), {matrices: np.ones((0, 3, 2))})
    shapes = np.array([outputs.u.shape, outputs.v.shape])
    assert shapes.tolist() == [[0, 3, 2], [0, 2, 2]]
    return shapes
