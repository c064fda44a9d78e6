"""A v1 graph with a monitored session, which logs and saves. Its step counter would race."""

import tempfile

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
tf.logging.set_verbosity(tf.logging.INFO)
tf.set_random_seed(2)
x = tf.placeholder(tf.float32, [None, 5])
loss = tf.reduce_mean(tf.square(x @ tf.get_variable("w", [5, 1]) - 1))
train = tf.train.AdamOptimizer().minimize(loss, tf.train.get_or_create_global_step())
hooks = [tf.train.LoggingTensorHook({"loss": loss}, 5), tf.train.StopAtStepHook(20)]
generator, folder = np.random.RandomState(2), tempfile.mkdtemp(dir=".")
with tf.train.MonitoredTrainingSession("", True, folder, hooks=hooks, log_step_count_steps=0) as s:
    while not s.should_stop():
        s.run(train, {x: generator.rand(8, 5)})
