"""Inputs for the segment sums and product, and their float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def unsorted(
    rng: RandomState,
    dtype: DTypeLike,
    width: int,
    items: int = 900,
    segments: int = 30,
    skewed: bool = False,
) -> Arguments:
    """Some ids are negative, and so are dropped. Skewed ids follow Zipf's law, as words do."""
    real, imaginary = rng.randn(2, 4099)
    numbers = real + 1j * imaginary if np.dtype(dtype).kind == "c" else real
    ids = rng.zipf(1.5, items) % segments if skewed else rng.randint(-1, segments, items)
    return {
        "data": np.resize(numbers.astype(dtype), (items, width)),
        "segment_ids": ids.astype("int32"),
        "num_segments": np.array(segments, "int32"),
    }


def in_order(rng: RandomState, dtype: DTypeLike, **sizes: Any) -> Arguments:
    """Every other segment is empty."""
    drawn = unsorted(rng, dtype, **sizes)
    return {"data": drawn["data"], "segment_ids": 2 * np.sort(drawn["segment_ids"] + 1)}


def factors(rng: RandomState, dtype: DTypeLike, **sizes: Any) -> Arguments:
    drawn = unsorted(rng, "float64", **sizes)
    return drawn | {"data": (1 + drawn["data"] / 16).astype(dtype)}


def sums(data: Array, segment_ids: Array, num_segments: Array | None = None) -> Any:
    count = segment_ids.max() + 1 if num_segments is None else num_segments
    return (segment_ids == np.arange(int(count))[:, None]).astype("float64") @ data
