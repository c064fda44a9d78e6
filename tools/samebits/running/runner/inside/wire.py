"""Carries arrays between Pythons whose NumPys cannot read each other's pickles."""

import pickle
from typing import IO, Any

import numpy as np


def as_real(array: Any) -> Any:
    """The same bytes. A complex number becomes a pair, along a new last axis."""
    return np.stack([array.real, array.imag], -1) if array.dtype.kind == "c" else array


def send(file: IO[bytes], message: object) -> None:
    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> object:
            if isinstance(value, np.ndarray):
                return value.dtype.name, value.shape, value.tobytes()
            return None

    Pickler(file, protocol=4).dump(message)
    file.flush()


def receive(file: IO[bytes], bfloat16: Any) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, value: Any) -> object:
            name, shape, data = value
            dtype = bfloat16 if name == "bfloat16" else name
            return np.frombuffer(data, np.uint8).view(dtype).reshape(shape)

    return Unpickler(file).load()
