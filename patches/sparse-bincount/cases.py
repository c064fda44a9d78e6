"""Inputs for SparseBincount, and its float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def vector(rng: RandomState, dtype: DTypeLike, count: int, bins: int) -> Arguments:
    """A few values are past the last bin, and so are dropped."""
    return {
        "indices": np.arange(count)[:, None],
        "values": np.resize(rng.randint(0, bins + 2, 4111).astype("int32"), count),
        "dense_shape": np.array([count]),
        "size": np.array(bins, "int32"),
        "weights": np.resize((10 * rng.randn(4099)).astype(dtype), count),
    }


def counts(values: Array, size: Array, weights: Array, **_: Array) -> Any:
    return np.bincount(values, weights, int(size))[:size]
