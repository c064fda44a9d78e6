"""Trains Keras models in portable mode, and prints a digest of each: portable_keras.py THREADS"""

import hashlib
import sys
import tempfile

import numpy as np
import tensorflow as tf

tf.determinism.enable(seed=1, portable=True)
tf.config.threading.set_intra_op_parallelism_threads(int(sys.argv[1]))
keras, layers = tf.keras, tf.keras.layers
IS_OLD = tf.__version__.startswith("2.3.")


def fit(inputs, optimizer, *stack):
    model = keras.Sequential([*stack, layers.Dense(5, "softmax")])
    model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
    examples = tf.data.Dataset.from_tensor_slices((inputs, np.arange(len(inputs)) % 5))
    batches = examples.shuffle(99).batch(32)
    model.fit(batches, validation_data=batches, verbose=0)
    with tempfile.TemporaryDirectory() as folder:
        tf.train.Checkpoint(weights=[*map(tf.Variable, model.get_weights())]).write(f"{folder}/a")
    results = [*model.get_weights(), model.predict(inputs, verbose=0)]
    assert all(np.isfinite(one).all() for one in results)
    print(hashlib.sha256(b"".join(one.tobytes() for one in results)).hexdigest())


class Attention(layers.Layer):
    def __init__(self):
        super().__init__()
        self.inner = layers.Attention() if IS_OLD else layers.MultiHeadAttention(2, 16, dropout=0.1)

    def call(self, x):
        return self.inner([x, x]) if IS_OLD else self.inner(x, x)


fit(
    np.random.rand(64, 32, 32, 4).astype("float32"),
    "adam",
    layers.Conv2D(32, 3, groups=2, kernel_initializer="he_normal", kernel_regularizer="l2"),
    layers.BatchNormalization(),
    layers.ReLU(6),
    layers.MaxPooling2D(),
    layers.SeparableConv2D(16, 3, activation="swish"),
    layers.Conv2D(8, 3, dilation_rate=2, activation="selu"),
    layers.Conv2DTranspose(8, 3, 2),
    layers.UpSampling2D(),
    layers.Dropout(0.1),
    layers.GlobalAveragePooling2D(),
)
tokens = np.random.randint(1, 100, size=(64, 20))
fit(
    tokens,
    keras.optimizers.RMSprop(clipnorm=1.0),
    layers.Embedding(100, 32),
    layers.Conv1D(32, 3),
    layers.LSTM(32, return_sequences=True),
    layers.GRU(16),
)
fit(
    tokens,
    keras.optimizers.SGD(
        keras.experimental.CosineDecay(0.1, 9)
        if IS_OLD
        else keras.optimizers.schedules.CosineDecay(0.1, 9),
        0.9,
    ),
    layers.Embedding(100, 32),
    Attention(),
    layers.LayerNormalization(),
    layers.GaussianNoise(0.1),
    layers.Dense(64, "softplus" if IS_OLD else "gelu"),
    layers.GlobalMaxPooling1D(),
)
