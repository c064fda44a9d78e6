"""Keras's progress bar, with a validation split and dropout."""

import numpy as np
import tensorflow as tf

np.random.seed(0)
tf.random.set_seed(0)
getattr(tf.keras.utils, "set_random_seed", int)(0)
x, y = np.random.rand(256, 8), np.random.randint(0, 2, 256)
layers = tf.keras.layers
model = tf.keras.Sequential([layers.Dense(8, "relu"), layers.Dropout(0.2), layers.Dense(2)])
model.compile("adam", tf.keras.losses.SparseCategoricalCrossentropy(True), metrics=["accuracy"])
print(model.fit(x, y, epochs=3, validation_split=0.25))
model.summary()
