"""Inputs for Bincount and DenseBincount, and their float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def values(
    rng: RandomState, dtype: DTypeLike, count: int, bins: int, weighted: bool = True
) -> Arguments:
    """A few are past the last bin, and so are dropped."""
    weights = np.resize((10 * rng.randn(4099)).astype(dtype), count if weighted else 0)
    numbers = np.resize(rng.randint(0, bins + 2, 4111).astype("int32"), count)
    return {"arr": numbers, "size": np.array(bins, "int32"), "weights": weights}


def dense_values(rng: RandomState, dtype: DTypeLike, rows: int = 0, **sizes: Any) -> Arguments:
    flat = values(rng, dtype, **sizes)
    shape = (rows, -1) if rows else (-1,)
    numbers, weights = flat["arr"].astype("int64").reshape(shape), flat["weights"]
    weights = weights.reshape(shape) if weights.size else weights
    return {"input": numbers, "size": flat["size"].astype("int64"), "weights": weights}


def counts(arr: Array, size: Array, weights: Array) -> Any:
    return np.bincount(arr, weights if weights.size else None, int(size))[:size]


def dense_counts(input: Array, size: Array, weights: Array) -> Any:
    if input.ndim == 1:
        return counts(input, size, weights)
    return [counts(row, size, own) for row, own in zip(input, weights, strict=True)]
