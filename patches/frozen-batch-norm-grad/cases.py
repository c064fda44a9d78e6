"""Inputs for the gradients of frozen batch normalization, and their float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def features(
    rng: RandomState,
    dtype: DTypeLike,
    channels: int,
    size: int = 19,
    data_format: str = "NHWC",
    batch: int = 3,
) -> Arguments:
    shape = [batch, size, size + 2]
    shape.insert(data_format.index("C"), channels)
    return {
        "y_backprop": np.resize(rng.randn(4099).astype(dtype), shape),
        "x": np.resize((1 + rng.randn(4111)).astype(dtype), shape),
        "scale": rng.randn(channels).astype("float32"),
        "reserve_space_1": (1 + rng.randn(channels) / 4).astype("float32"),
        "reserve_space_2": rng.uniform(0.01, 2, channels).astype("float32"),
        "epsilon": 0.001,
        "data_format": data_format,
        "is_training": False,
    }


def features_v3(rng: RandomState, dtype: DTypeLike, **sizes: Any) -> Arguments:
    return features(rng, dtype, **sizes) | {"reserve_space_3": np.zeros(0, "float32")}


def gradients(
    y_backprop: Array,
    x: Array,
    scale: Array,
    reserve_space_1: Array,
    reserve_space_2: Array,
    epsilon: float,
    data_format: str,
    **_: object,
) -> tuple[Array, Array, Array]:
    axis = data_format.index("C")
    grad, x = (np.moveaxis(tensor.astype("float64"), axis, -1) for tensor in (y_backprop, x))
    deviation = np.sqrt(reserve_space_2.astype("float64") + epsilon)
    return (
        np.moveaxis(grad * scale / deviation, -1, axis),
        (grad * (x - reserve_space_1) / deviation).sum((0, 1, 2)),
        grad.sum((0, 1, 2)),
    )
