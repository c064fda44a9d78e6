"""Small whole models. Each trains for a few steps, and returns its weights.

They use TensorFlow's own ops and no Keras, whose formulas change from release to release.
"""

from typing import Any, Callable, Dict

import numpy as np
import tensorflow as tf

STEPS = 3

Place = Callable[[Any], str]


class _Weights:
    """Makes each variable at its first use."""

    def __init__(self) -> None:
        self.variables: Dict[str, Any] = {}

    def __call__(self, name: str, *shape: int) -> Any:
        if name not in self.variables:
            with tf.init_scope():
                start = _normal(100 + len(self.variables), *shape)
                fan = float(np.prod(shape[:-1]))
                self.variables[name] = tf.Variable(start * tf.math.rsqrt(fan))
        return self.variables[name]

    def convolve(self, name: str, x: Any, taps: int, outputs: int, stride: int = 1) -> Any:
        y = tf.nn.conv2d(x, self(name, taps, taps, x.shape[-1], outputs), stride, "SAME")
        return tf.nn.bias_add(y, self(f"{name} bias", outputs))

    def dense(self, name: str, x: Any, outputs: int) -> Any:
        return tf.nn.bias_add(x @ self(name, x.shape[-1], outputs), self(f"{name} bias", outputs))

    def batch_norm(self, name: str, x: Any) -> Any:
        scale, offset = (self(f"{name} {part}", x.shape[-1]) for part in ("scale", "offset"))
        return tf.compat.v1.nn.fused_batch_norm(x, scale, offset)[0]


def portable_resnet(_: Place) -> Any:
    images = _normal(0, 16, 32, 32, 3)

    def loss(w: _Weights) -> Any:
        x = tf.nn.relu(w.batch_norm("stem norm", w.convolve("stem", images, 5, 32)))
        x = tf.nn.max_pool2d(x, 3, 2, "SAME")
        y = tf.nn.relu(w.batch_norm("first norm", w.convolve("first", x, 3, 48, stride=2)))
        y = tf.nn.depthwise_conv2d(y, w("depthwise", 3, 3, 48, 1), [1] * 4, "SAME")
        y = w.batch_norm("second norm", w.convolve("second", y, 3, 48))
        x = tf.nn.relu(y + w.convolve("shortcut", x, 1, 48, stride=2))
        return _cross_entropy(w.dense("classes", tf.reduce_mean(x, [1, 2]), 10))

    return _train(loss)


def portable_u_net(_: Place) -> Any:
    images = _normal(0, 8, 32, 32, 3)

    def loss(w: _Weights) -> Any:
        full = tf.nn.elu(w.convolve("full", images, 3, 16))
        half = tf.nn.elu(w.convolve("half", tf.nn.avg_pool2d(full, 2, 2, "VALID"), 3, 32))
        quarter = tf.nn.elu(w.convolve("quarter", half, 3, 32, stride=2))
        up = tf.nn.conv2d_transpose(quarter, w("up", 2, 2, 16, 32), [8, 16, 16, 16], 2)
        up = tf.image.resize(w.convolve("merged", tf.concat([up, half], -1), 3, 16), [32, 32])
        logits = w.convolve("out", tf.concat([up, full], -1), 1, 1)
        masks = tf.cast(images[..., :1] > 0, tf.float32)
        return tf.reduce_mean(tf.nn.softplus(logits) - logits * masks)

    return _train(loss)


def portable_detector(_: Place) -> Any:
    images, corners = _normal(0, 4, 48, 48, 3), tf.sigmoid(_normal(1, 64, 2)) / 2
    boxes = tf.concat([corners, corners + 0.4], 1)

    def loss(w: _Weights) -> Any:
        features = tf.nn.relu(w.convolve("backbone", images, 3, 32, stride=2))
        crops = tf.image.crop_and_resize(features, boxes, tf.range(64) % 4, [7, 7])
        hidden = tf.nn.relu(w.dense("head", tf.reshape(crops, [64, -1]), 64))
        sizes = tf.exp(w.dense("sizes", hidden, 4) / 8)
        return _cross_entropy(w.dense("classes", hidden, 5)) + tf.nn.l2_loss(sizes - boxes) / 256

    return _train(loss)


def portable_transformer(_: Place) -> Any:
    tokens = tf.reshape(tf.range(16 * 48) * 7 % 50, [16, 48])

    def normalized(x: Any) -> Any:
        centered = x - tf.reduce_mean(x, -1, keepdims=True)
        return centered * tf.math.rsqrt(tf.reduce_mean(centered * centered, -1, True) + 1e-5)

    def loss(w: _Weights) -> Any:
        angles = tf.range(48.0)[:, None] * tf.pow(0.9, tf.range(64.0))
        x = tf.gather(w("embedding", 50, 64), tokens) + tf.sin(angles)
        query, key, value = (
            tf.einsum("btd,dhe->bthe", normalized(x), w(name, 64, 4, 16)) for name in "qkv"
        )
        attention = tf.nn.softmax(tf.einsum("bthe,bshe->bhts", query, key))
        mixed = tf.einsum("bhts,bshe->bthe", attention, value)
        x = tf.reshape(x + tf.einsum("bthe,hed->btd", mixed, w("out", 4, 16, 64)), [-1, 64])
        hidden = w.dense("wide", normalized(x), 256)
        hidden *= (1 + tf.math.erf(hidden * 0.7071)) / 2
        return _cross_entropy(w.dense("words", w.dense("narrow", hidden, 64), 50))

    return _train(loss)


def portable_lstm(_: Place) -> Any:
    inputs = _normal(0, 6, 32, 600)

    def loss(w: _Weights) -> Any:
        def step(carried: Any, x: Any) -> Any:
            gates = tf.split(tf.concat([carried[0], x], 1) @ kernel, 4, 1)
            cell = tf.sigmoid(gates[0]) * carried[1] + tf.sigmoid(gates[1]) * tf.tanh(gates[2])
            return tf.sigmoid(gates[3]) * tf.tanh(cell), cell

        kernel = tf.identity(w("gates", 664, 256))
        outputs, _ = tf.scan(step, inputs, (tf.zeros([32, 64]),) * 2)
        return _cross_entropy(w.dense("classes", outputs[-1], 4))

    return _train(loss)


def portable_graph_network(_: Place) -> Any:
    nodes, edges = _normal(0, 2000, 24), tf.range(12000)
    senders, receivers = edges * 13 % 2000, edges * edges % 1999

    def loss(w: _Weights) -> Any:
        x = nodes
        for name in ("first", "second"):
            messages = tf.tanh(w.dense(name, tf.gather(x, senders), 24))
            x = tf.math.unsorted_segment_sum(messages, receivers, 2000) / 6
        return _cross_entropy(w.dense("classes", x, 7))

    return _train(loss)


def _normal(seed: int, *shape: int) -> Any:
    return tf.raw_ops.StatelessRandomNormal(shape=shape, seed=[seed, 0])


def _cross_entropy(logits: Any) -> Any:
    rows, classes = logits.shape
    right = tf.one_hot(tf.range(rows) % classes, classes)
    return -tf.reduce_mean(tf.nn.log_softmax(logits) * right) * classes


def _train(loss: Callable[[_Weights], Any]) -> Any:
    weights = _Weights()

    @tf.function(autograph=False)  # type: ignore[untyped-decorator]
    def step() -> None:
        with tf.GradientTape() as tape:
            value = loss(weights)
        variables = list(weights.variables.values())
        for variable, gradient in zip(variables, tape.gradient(value, variables)):
            variable.assign_sub(0.05 * tf.convert_to_tensor(gradient))

    for _ in range(STEPS):
        step()
    return np.concatenate([one.numpy().ravel() for one in weights.variables.values()])
