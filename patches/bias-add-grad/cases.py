"""Inputs for BiasAddGrad, and its float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def incoming(
    rng: RandomState,
    dtype: DTypeLike,
    channels: int,
    data_format: str = "NHWC",
    batch: int = 5,
    size: int = 15,
) -> Arguments:
    shape = [batch, size, size + 2]
    shape.insert(data_format.index("C"), channels)
    grad = np.resize(rng.randn(4099).astype(dtype), shape)
    return {"out_backprop": grad, "data_format": data_format}


def sums(out_backprop: Array, data_format: str) -> Any:
    return np.moveaxis(out_backprop.astype("float64"), data_format.index("C"), -1).sum((0, 1, 2))
