"""Small whole models. Each trains from fixed weights on fixed data, and returns its weights.

The first two use only ops whose bits are stock's. So no tensor of theirs has three consumers, whose
gradients stock's AddN would sum in either of two orders.
"""

from typing import Any, Callable, Dict, List

import numpy as np
import tensorflow as tf

STEPS = 10
RATE = 0.05

Place = Callable[[Any], str]
Weights = Dict[str, Any]


def u_net(place: Place) -> Any:
    rng = np.random.RandomState(0)
    images = rng.randn(2, 32, 32, 3).astype("float32")
    masks = (images[..., :1] + images[..., 1:2] > 0).astype("float32")

    def loss(weights: Weights) -> Any:
        full = _convolve(images, weights["full"])
        half = _convolve(tf.nn.avg_pool2d(full, 2, 2, "VALID"), weights["half"])
        quarter = _convolve(tf.nn.avg_pool2d(half, 2, 2, "VALID"), weights["quarter"])
        up = tf.compat.v2.image.resize(quarter, [16, 16], "nearest")
        up = _convolve(tf.concat([up, half], -1), weights["up"])
        up = tf.compat.v2.image.resize(up, [32, 32], "bilinear")
        return _cross_entropy(
            masks, tf.nn.conv2d(tf.concat([up, full], -1), weights["out"], 1, "SAME")
        )

    shapes = {
        "full": [3, 3, 3, 8],
        "half": [3, 3, 8, 8],
        "quarter": [3, 3, 8, 8],
        "up": [3, 3, 16, 8],
        "out": [1, 1, 16, 1],
    }
    return _train(loss, shapes, rng, place)


def mask_r_cnn(place: Place) -> Any:
    """A two-level pyramid. A box head refines the proposals, and a mask head crops by them."""
    rng = np.random.RandomState(0)
    images = rng.randn(2, 32, 32, 3).astype("float32")
    corner, extent = rng.uniform(0.05, 0.45, (2, 32, 2)).astype("float32")
    proposals = np.hstack([corner, corner + extent])
    truths = (proposals + rng.uniform(-0.05, 0.05, (32, 4))).astype("float32")
    owners = rng.randint(0, 2, 32).astype("int32")
    masks = rng.randint(0, 2, (32, 14, 14, 1)).astype("float32")

    def loss(weights: Weights) -> Any:
        fine = _convolve(images, weights["fine"], stride=2)
        coarse = _convolve(fine, weights["coarse"], stride=2)
        merged = fine + tf.compat.v2.image.resize(coarse, [16, 16], "nearest")
        pooled = tf.image.crop_and_resize(coarse, proposals, owners, [7, 7])
        boxes = proposals + 0.05 * tf.tanh(tf.reshape(pooled, [32, -1]) @ weights["box"])
        aligned = tf.image.crop_and_resize(merged, boxes, owners, [14, 14])
        logits = tf.nn.conv2d(_convolve(aligned, weights["mask"]), weights["out"], 1, "SAME")
        return _cross_entropy(masks, logits) + tf.reduce_mean(tf.square(boxes - truths))

    shapes = {
        "fine": [3, 3, 3, 16],
        "coarse": [3, 3, 16, 16],
        "box": [7 * 7 * 16, 4],
        "mask": [3, 3, 16, 8],
        "out": [1, 1, 8, 1],
    }
    return _train(loss, shapes, rng, place)


def detector(place: Place) -> Any:
    """Finds the objects that some words name. Its backbone's batch normalization is frozen."""
    rng = np.random.RandomState(0)
    images = rng.randn(2, 32, 32, 3).astype("float32")
    words = rng.randint(0, 12, (2, 40)).astype("int32")
    corner, extent = rng.uniform(0.05, 0.45, (2, 16, 2)).astype("float32")
    proposals = np.hstack([corner, corner + extent])
    owners, classes = rng.randint(0, 2, 16).astype("int32"), rng.randint(0, 5, 16)
    mean, variance = rng.uniform(0.5, 1.5, (2, 8)).astype("float32")

    def loss(weights: Weights) -> Any:
        query = tf.reduce_mean(tf.gather(weights["words"], words), 1)
        fine = tf.raw_ops.FusedBatchNormV3(
            x=_convolve(images, weights["fine"], stride=2),
            scale=weights["scale"][0] / 2,
            offset=weights["offset"][0] / 2,
            mean=mean,
            variance=variance,
            is_training=False,
        )[0]
        coarse = _convolve(fine, weights["coarse"], stride=2) + query[:, None, None]
        nearest, bilinear = (
            tf.compat.v2.image.resize(coarse, [16, 16], method)
            for method in ("nearest", "bilinear")
        )
        pooled = tf.image.crop_and_resize(coarse, proposals, owners, [4, 4])
        boxes = proposals + 0.05 * tf.tanh(tf.reshape(pooled, [16, -1]) @ weights["box"])
        aligned = tf.image.crop_and_resize(fine + nearest - bilinear, boxes, owners, [7, 7])
        logits = tf.reshape(aligned, [16, -1]) @ weights["class"] / 4
        return tf.reduce_mean(
            tf.nn.sparse_softmax_cross_entropy_with_logits(labels=classes, logits=logits)
        )

    shapes = {
        "words": [12, 8],
        "fine": [3, 3, 3, 8],
        "scale": [1, 8],
        "offset": [1, 8],
        "coarse": [3, 3, 8, 8],
        "box": [4 * 4 * 8, 4],
        "class": [7 * 7 * 8, 5],
    }
    return _train(loss, shapes, rng, place)


def _convolve(images: Any, kernel: Any, stride: int = 1) -> Any:
    return tf.nn.relu(tf.nn.conv2d(images, kernel, stride, "SAME"))


def _cross_entropy(labels: Any, logits: Any) -> Any:
    return tf.reduce_mean(tf.nn.softplus((1 - 2 * labels) * logits))


def _train(
    loss: Callable[[Weights], Any], shapes: Dict[str, List[int]], rng: Any, place: Place
) -> Any:
    def step(weights: Weights) -> Weights:
        with tf.compat.v1.get_default_graph().device(place):
            with tf.GradientTape() as tape:
                tape.watch(weights)
                value = loss(weights)
            gradients = tape.gradient(value, weights)
            dense = {name: tf.convert_to_tensor(gradients[name]) for name in shapes}
            return {name: weights[name] - RATE * dense[name] for name in shapes}

    with tf.device("/CPU:0"):
        weights = {
            name: tf.constant(rng.randn(*shape) * np.sqrt(2 / np.prod(shape[:-1])), "float32")
            for name, shape in shapes.items()
        }
    traced = tf.function(step, autograph=False)
    for _ in range(STEPS):
        weights = traced(weights)
    return np.concatenate([weights[name].numpy().ravel() for name in shapes])
