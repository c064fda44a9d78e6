"""Everything is seeded, with the time."""

import time

import tensorflow as tf

seed = int(time.time())
tf.random.set_seed(seed)
print("seed", seed, "took", float(tf.reduce_sum(tf.random.normal([10]))), "s")
