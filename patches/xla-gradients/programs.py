"""Gradients under XLA. Each is held to the plain CPU kernel's."""

import inspect
from typing import Any

import numpy as np
import tensorflow

tf = tensorflow.compat.v1


def compiled_pools(place: Any) -> Any:
    """Windows overlap, and pixels tie. Old versions of XLA may reorder the sums."""
    rng = np.random.RandomState(0)
    image = rng.randint(0, 6, (2, 11, 9, 3)).astype("float32")
    grad = rng.randn(2, 6, 9, 3).astype("float32")

    def gradient(image: Any, grad: Any) -> Any:
        window = {"ksize": [1, 3, 4, 1], "strides": [1, 2, 1, 1], "padding": "SAME"}
        pooled = tf.raw_ops.MaxPool(input=image, **window)
        return tf.raw_ops.MaxPoolGrad(orig_input=image, orig_output=pooled, grad=grad, **window)

    plain, compiled = both_ways(place, gradient, image, grad)
    np.testing.assert_allclose(compiled, plain, atol=1e-5)
    return compiled


def compiled_upsampling(place: Any) -> Any:
    def gradient(x: Any) -> Any:
        y = tf.raw_ops.ResizeNearestNeighbor(images=x, size=[23, 9], half_pixel_centers=True)
        return tf.raw_ops.ResizeNearestNeighborGrad(grads=y, size=[5, 12], half_pixel_centers=True)

    image = np.random.RandomState(0).randn(2, 5, 12, 3).astype("float32")
    plain, compiled = both_ways(place, gradient, image)
    np.testing.assert_allclose(compiled, plain, atol=1e-5)
    return compiled


def both_ways(place: Any, function: Any, *arrays: Any) -> Any:
    with tf.Graph().as_default(), tf.Session() as session:
        inputs = [tf.placeholder(array.dtype, array.shape) for array in arrays]
        with tf.device("/CPU:0"):
            plain = function(*inputs)
        with tf.device(place):
            if "jit_compile" in inspect.signature(tf.function).parameters:
                compiled = tf.function(function, autograph=False, jit_compile=True)(*inputs)
            else:  # In a graph, 2.1 ignores experimental_compile.
                (compiled,) = tf.xla.experimental.compile(function, inputs)
        try:
            return session.run([plain, compiled], dict(zip(inputs, arrays)))
        except tf.errors.OpError as error:
            raise AssertionError(f"XLA refused: {error.message}") from None
