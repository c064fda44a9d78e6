"""NumPy is seeded and the weights are not. Nothing is printed."""

import numpy as np
import tensorflow as tf

np.random.seed(0)
model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(np.random.rand(32, 3), np.random.rand(32), verbose=0)
