"""Carries arrays between Pythons whose NumPys cannot read each other's pickles."""

import pickle

import numpy as np


def send(file, message):
    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            if isinstance(value, np.ndarray):
                return value.dtype.name, value.shape, value.tobytes()
            return None

    Pickler(file, protocol=4).dump(message)
    file.flush()


def receive(file, bfloat16):
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, value):
            name, shape, data = value
            dtype = bfloat16 if name == "bfloat16" else name
            return np.frombuffer(data, np.uint8).view(dtype).reshape(shape)

    return Unpickler(file).load()
