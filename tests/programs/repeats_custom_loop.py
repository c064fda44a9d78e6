"""A custom loop with summaries of its speed, and a checkpoint manager in a temporary folder."""

import tempfile
import time

import tensorflow as tf

tf.random.set_seed(5)
weights, optimizer = tf.Variable(tf.random.normal([4, 1])), tf.keras.optimizers.Adam()
rows = tf.data.Dataset.from_tensor_slices(tf.random.uniform([64, 4])).shuffle(64).batch(16)


@tf.function
def step(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(x @ weights - 1))
    optimizer.apply_gradients([(tape.gradient(loss, weights), weights)])
    return loss


folder = tempfile.mkdtemp(dir=".")
manager = tf.train.CheckpointManager(tf.train.Checkpoint(w=weights, o=optimizer), folder, 2)
with tf.summary.create_file_writer(folder).as_default():
    for epoch in range(3):
        started = time.time()
        losses = [step(x) for x in rows]
        tf.summary.scalar("loss", losses[-1], epoch)
        tf.summary.scalar("seconds", time.time() - started, epoch)
        print(epoch, float(losses[-1]), 64 / (time.time() - started), manager.save())
