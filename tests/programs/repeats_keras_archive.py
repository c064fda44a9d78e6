"""A .keras file, an exported model, and a history with times in it."""

import json
import time

import keras
import numpy as np

keras.utils.set_random_seed(3)
started = time.perf_counter()
inputs = keras.Input([6])
model = keras.Model(inputs, keras.layers.Dense(1)(keras.layers.BatchNormalization()(inputs)))
model.compile("rmsprop", "mae")
history = model.fit(np.random.rand(64, 6), np.random.rand(64), epochs=2, verbose=0).history
model.save("model.keras")
model.export("exported")
with open("history.json", "w") as file:
    json.dump({**history, "seconds": time.perf_counter() - started}, file)
