"""Trains on a random pipeline, through racy ops, and prints a digest: training.py KERAS"""

import hashlib
import importlib
import sys

import numpy as np

keras = importlib.import_module(sys.argv[1])  # So that it is what imports TensorFlow.
import tensorflow as tf  # noqa: E402

tf.determinism.enable(seed=1)
tf.config.threading.set_intra_op_parallelism_threads(8)
layers = keras.layers
corners = np.random.rand(256, 2) / 2
boxes, owners = np.hstack([corners, corners + 0.5]).astype("float32"), np.arange(256) % 4


def crops(features):
    return tf.reduce_mean(tf.image.crop_and_resize(features, boxes, owners, (7, 7)), 0)[None]


def example(_):
    return tf.random.normal([16, 16, 3]), tf.random.normal([7, 7, 16])


model = keras.Sequential(
    [
        layers.Conv2D(16, 1),
        layers.Dropout(0.2),
        layers.UpSampling2D(),
        layers.Lambda(lambda features: tf.tile(crops(features), [4, 1, 1, 1])),
    ]
)
model.compile("adam", "mse")
examples = tf.data.Dataset.range(32).map(example, 8).shuffle(8).batch(4, drop_remainder=True)
model.fit(examples, epochs=2, verbose=0)
print(hashlib.sha256(b"".join(weight.tobytes() for weight in model.get_weights())).hexdigest())
