"""Models at a working size. Each function returns one step of SGD, which returns the loss.

They use no Keras, so that every version of TensorFlow runs the same ops.
"""

from typing import Any, Callable, List

import numpy as np
import tensorflow as tf

Step = Callable[[], Any]

_rng = np.random.RandomState(0)
_weights: List[Any] = []


def u_net() -> Step:
    """Three levels, on 4 images of 128 x 128."""
    images = tf.Variable(_random(4, 128, 128, 3), trainable=False)
    masks = _rng.randint(0, 21, (4, 128, 128))
    down = [_convolution(*pair) for pair in [(3, 16), (16, 32), (32, 64), (64, 64)]]
    up = [_convolution(*pair) for pair in [(128, 32), (64, 16), (32, 16)]]
    last = _weight(1, 1, 16, 21)

    def loss() -> Any:
        x, skipped = images, []
        for layer in down[:-1]:
            skipped.append(layer(x))
            x = tf.nn.max_pool2d(skipped[-1], 2, 2, "VALID")
        x = down[-1](x)
        for layer, skip, method in zip(up, skipped[::-1], ["nearest", "nearest", "bilinear"]):
            x = tf.compat.v2.image.resize(x, skip.shape[1:3], method)
            x = layer(tf.concat([x, skip], -1))
        return _cross_entropy(masks, tf.nn.conv2d(x, last, 1, "SAME"))

    return _step(loss)


def detector_head() -> Step:
    """Two levels of a feature pyramid, and 512 boxes of 7 x 7 x 256."""
    fine, coarse = (tf.Variable(_random(2, n, n, 64), trainable=False) for n in (64, 32))
    corners, extents = _rng.uniform(0, 0.5, (2, 512, 2)).astype("float32")
    boxes = np.hstack([corners, corners + extents])
    owners, classes = _rng.randint(0, 2, 512).astype("int32"), _rng.randint(0, 81, 512)
    lateral, upper = _convolution(64, 256, size=1), _convolution(64, 256, size=1)
    hidden, last = _weight(7 * 7 * 256, 128), _weight(128, 81)

    def loss() -> Any:
        merged = lateral(fine) + tf.compat.v2.image.resize(upper(coarse), [64, 64], "nearest")
        crops = tf.image.crop_and_resize(merged, boxes, owners, [7, 7])
        return _cross_entropy(classes, tf.nn.relu(tf.reshape(crops, [512, -1]) @ hidden) @ last)

    return _step(loss)


def embedding() -> Step:
    """1024 bags of 64 words, which follow Zipf's law, from a table of 100,000 x 64."""
    words = tf.Variable(_rng.zipf(1.2, 1024 * 64) % 100_000, trainable=False)
    bags, classes = np.repeat(np.arange(1024), 64), _rng.randint(0, 100, 1024)
    table, hidden, last = _weight(100_000, 64), _weight(64, 256), _weight(256, 100)

    def loss() -> Any:
        means = tf.math.unsorted_segment_sum(tf.gather(table, words), bags, 1024) / 64
        return _cross_entropy(classes, tf.nn.relu(means @ hidden) @ last)

    return _step(loss)


def _random(*shape: int) -> Any:
    return _rng.randn(*shape).astype("float32")


def _weight(*shape: int) -> Any:
    _weights.append(tf.Variable(_random(*shape) * float(np.prod(shape[:-1])) ** -0.5))
    return _weights[-1]


def _convolution(inputs: int, outputs: int, size: int = 3) -> Callable[[Any], Any]:
    kernel, bias = _weight(size, size, inputs, outputs), _weight(outputs)
    return lambda x: tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(x, kernel, 1, "SAME"), bias))


def _cross_entropy(labels: Any, logits: Any) -> Any:
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
    return tf.reduce_mean(losses)


def _step(loss: Callable[[], Any]) -> Step:
    def step() -> Any:
        with tf.GradientTape() as tape:
            value = loss()
            descent = -1e-3 * value
        for weight, gradient in zip(_weights, tape.gradient(descent, _weights)):
            if isinstance(gradient, tf.IndexedSlices):
                weight.scatter_add(gradient)
            else:
                weight.assign_add(gradient)
        return value

    traced: Step = tf.function(step, autograph=False)
    return traced
