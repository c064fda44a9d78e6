"""Inputs for the scattered additions, and their float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def into_tensor(
    rng: RandomState,
    dtype: DTypeLike,
    coordinates: int = 1,
    items: int = 700,
    rows: int = 6,
    width: int = 0,
    skewed: bool = False,
) -> Arguments:
    """With no width, a row is a matrix. Skewed rows follow Zipf's law, as words do."""
    tensor = rng.randn(rows, *([width] if width else [5, 4])).astype(dtype)
    indices = [rng.randint(0, size, items) for size in tensor.shape[:coordinates]]
    if skewed:
        indices[0] = rng.zipf(1.5, items) % rows
    return {
        "tensor": tensor,
        "indices": np.stack(indices, 1).astype("int32"),
        "updates": np.resize(rng.randn(4099).astype(dtype), (items, *tensor.shape[coordinates:])),
    }


def into_zeros(rng: RandomState, dtype: DTypeLike, **sizes: Any) -> Arguments:
    drawn = into_tensor(rng, dtype, **sizes)
    return {"shape": np.array(drawn.pop("tensor").shape, "int32"), **drawn}


def into_variable(
    rng: RandomState, dtype: DTypeLike, scalar: bool = False, **sizes: Any
) -> Arguments:
    drawn = into_tensor(rng, dtype, 1, **sizes)
    return {
        "resource": drawn["tensor"],
        "indices": drawn["indices"][:, 0].astype("int64"),
        "updates": np.array(0.1, dtype) if scalar else drawn["updates"],
    }


def added(indices: Array, updates: Array, shape: Array | None = None, **start: Array) -> Any:
    sums = next(iter(start.values())).astype("float64") if shape is None else np.zeros(shape)
    np.add.at(sums, tuple(indices.reshape(len(indices), -1).T), updates)
    return sums
