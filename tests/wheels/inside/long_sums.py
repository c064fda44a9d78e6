"""Training whose products are long enough to be shared among threads."""

import time

import numpy as np
import tensorflow as tf

started = time.time()
generator = np.random.RandomState(0)
rows = tf.constant(generator.randn(200_000, 8), tf.float32)
weights = tf.Variable(generator.randn(8, 8), dtype=tf.float32)


@tf.function
def step():
    outputs = rows @ weights
    weights.assign_sub(1e-6 * tf.matmul(rows, outputs, transpose_a=True))  # sums


for _ in range(4):
    step()
print("trained in", time.time() - started)
