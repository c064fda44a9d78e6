"""Inputs for the gradients of Dilation2D, and their float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def windows(
    rng: RandomState,
    dtype: DTypeLike,
    channels: int = 3,
    stride: int = 1,
    rate: int = 1,
    padding: str = "SAME",
    batch: int = 2,
    size: int = 21,
) -> Arguments:
    """Scores are eighths, which every type adds exactly, so the winners are beyond doubt."""
    image, taps = np.array([size, size + 5]), np.array([3, 4])
    reach = image if padding == "SAME" else image - (taps - 1) * rate
    shape = (batch, *-(-reach // stride), channels)
    return {
        "input": (rng.randint(-64, 64, (batch, *image, channels)) / 8).astype(dtype),
        "filter": (rng.randint(-8, 8, (*taps, channels)) / 8).astype(dtype),
        "out_backprop": np.resize(rng.randn(4099).astype(dtype), shape),
        "strides": [1, stride, stride, 1],
        "rates": [1, rate, rate, 1],
        "padding": padding,
    }


def input_gradient(**arguments: Any) -> Any:
    return _gradients(**arguments)[0]


def filter_gradient(**arguments: Any) -> Any:
    return _gradients(**arguments)[1]


def _gradients(
    input: Array,
    filter: Array,
    out_backprop: Array,
    strides: list[int],
    rates: list[int],
    padding: str,
) -> tuple[Array, Array]:
    def pixels(axis: int) -> Any:
        """By window and tap."""
        starts = np.arange(out_backprop.shape[axis]) * strides[axis]
        found = starts[:, None] + np.arange(filter.shape[axis - 1]) * rates[axis]
        return found - (padding == "SAME") * (max(0, found.max() + 1 - input.shape[axis]) // 2)

    ys, xs = pixels(1), pixels(2)
    margin = max(ys.shape[1] * rates[1], xs.shape[1] * rates[2])  # Negative indices reach it too.
    padded = np.pad(
        input.astype("float64"), [(0, 0), (0, margin), (0, margin), (0, 0)], constant_values=-np.inf
    )
    scores = padded[:, ys[:, None, :, None], xs[None, :, None, :]] + filter.astype("float64")
    best = scores.reshape(*out_backprop.shape[:3], -1, input.shape[3]).argmax(3)
    i, j = np.unravel_index(best, filter.shape[:2])
    image, y, x, channel = np.indices(out_backprop.shape)
    by_input, by_filter = np.zeros(input.shape), np.zeros(filter.shape)
    np.add.at(by_input, (image, ys[y, i], xs[x, j], channel), out_backprop.astype("float64"))
    np.add.at(by_filter, (i, j, channel), out_backprop.astype("float64"))
    return by_input, by_filter
