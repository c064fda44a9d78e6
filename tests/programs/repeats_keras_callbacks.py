"""A folder named for the time, with checkpoints, a CSV log and TensorBoard's files in it."""

import datetime
import os

import numpy as np
import tensorflow as tf

folder = os.path.join("runs", datetime.datetime.now().strftime("%Y%m%d-%H%M%S"))
os.makedirs(folder)
print("Logging to", folder)
tf.random.set_seed(1)
x = np.random.RandomState(1).rand(128, 4)
model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=[4])])
model.compile("sgd", "mse")
callbacks = [
    tf.keras.callbacks.ModelCheckpoint(os.path.join(folder, "epoch{epoch}.h5")),
    tf.keras.callbacks.CSVLogger(os.path.join(folder, "log.csv")),
    tf.keras.callbacks.TensorBoard(folder, histogram_freq=1),
]
model.fit(x, x.sum(1), epochs=2, callbacks=callbacks, verbose=2)
model.save(os.path.join(folder, "saved"))
