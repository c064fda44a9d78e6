"""Times one step of a model for each line that it reads: training_steps.py MODEL

It answers with the seconds, and the peak memory so far in kilobytes.
"""

import resource
import sys
import time

import numpy as np
import tensorflow as tf

keras, layers = tf.keras, tf.keras.layers


def fitting(model, inputs, classes):
    labels = np.random.randint(classes, size=model(inputs[:1]).shape[1:-1].as_list() or None)
    labels = np.broadcast_to(labels, (len(inputs), *np.shape(labels))).astype("int32")
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy())
    return lambda: model.train_on_batch(inputs, labels)


def vision(make):
    images = np.random.rand(8, 224, 224, 3).astype("float32")
    return fitting(make(weights=None), images, 1000)


class Block(layers.Layer):
    """Keras 2.3 has no attention layer."""

    def __init__(self, width=512, heads=8):
        super().__init__()
        self.heads = heads
        self.projections = [layers.Dense(size) for size in [width] * 4 + [4 * width, width]]
        self.norms = [layers.LayerNormalization() for _ in range(2)]

    def call(self, x):
        *inputs, out, wide, narrow = self.projections
        split = (-1, x.shape[1], self.heads, x.shape[2] // self.heads)
        query, key, value = (tf.reshape(project(x), split) for project in inputs)
        attention = tf.nn.softmax(tf.einsum("bthe,bshe->bhts", query, key) / 8)
        mixed = tf.reshape(tf.einsum("bhts,bshe->bthe", attention, value), (-1, *x.shape[1:]))
        x = self.norms[0](x + out(mixed))
        hidden = wide(x)
        return self.norms[1](x + narrow(hidden * (1 + tf.math.erf(hidden * 0.7071)) / 2))


def transformer():
    blocks = [Block() for _ in range(4)]
    ends = [layers.Embedding(8000, 512), layers.Dense(8000, "softmax")]
    model = keras.Sequential([keras.Input([128], dtype="int32"), ends[0], *blocks, ends[1]])
    return fitting(model, np.random.randint(8000, size=(16, 128)).astype("int32"), 8000)


def product(rows, columns, depth):
    a, b = tf.random.uniform([rows, depth]), tf.random.uniform([depth, columns])
    return lambda: [
        (a @ b).shape for _ in range(max(1, 10**10 // (rows * columns * depth + 10**8)))
    ]


MODELS = {
    "ResNet50": lambda: vision(keras.applications.ResNet50),
    "MobileNetV2": lambda: vision(keras.applications.MobileNetV2),
    "transformer": transformer,
}

tf.random.set_seed(1)
name = sys.argv[1]
step = MODELS[name]() if name in MODELS else product(*map(int, name.split("x")))
for _ in sys.stdin:
    began = time.perf_counter()
    step()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(time.perf_counter() - began, peak, flush=True)
