"""Trains a small convolutional model, and prints its cost: convolutions.py STYLE STEPS."""

import resource
import sys
import time

import numpy as np
import tensorflow as tf

style, steps = sys.argv[1], int(sys.argv[2])
layers = tf.keras.layers
model = tf.keras.Sequential([tf.keras.Input((28, 28, 1))])
for filters in (16, 32):
    model.add(layers.Conv2D(filters, 3, activation="relu"))
    model.add(layers.MaxPool2D())
model.add(layers.Flatten())
model.add(layers.Dense(10))
loss = tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True)
model.compile(tf.keras.optimizers.SGD(), loss, run_eagerly=style == "eager")
rng = np.random.RandomState(0)
batch = rng.rand(32, 28, 28, 1).astype("float32"), rng.randint(0, 10, 32)
data = tf.data.Dataset.from_tensors(batch)

started = time.perf_counter()
model.fit(data.repeat(steps), verbose=0)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
