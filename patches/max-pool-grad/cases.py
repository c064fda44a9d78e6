"""Inputs for the max-pool gradient, and its float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def pooled(
    rng: RandomState,
    dtype: DTypeLike,
    channels: int = 3,
    stride: int = 1,
    data_format: str = "NHWC",
    batch: int = 2,
    size: int = 13,
) -> Arguments:
    """Windows of 4x4 overlap, and whole numbers often tie."""
    image = rng.randint(-20, 20, (batch, size, size + 3, channels)).astype(dtype)
    largest = _spans(image, stride, -np.inf).max(-1).astype(dtype)
    order = ["NHWC".index(axis) for axis in data_format]
    return {
        "orig_input": image.transpose(order),
        "orig_output": largest.transpose(order),
        "grad": rng.randn(*largest.shape).astype(dtype).transpose(order),
        "ksize": [[1, 4, 4, 1][axis] for axis in order],
        "strides": [[1, stride, stride, 1][axis] for axis in order],
        "padding": "SAME",
        "data_format": data_format,
    }


def pooled_v2(rng: RandomState, dtype: DTypeLike, **sizes: Any) -> Arguments:
    drawn = pooled(rng, dtype, **sizes)
    return drawn | {name: np.array(drawn[name], "int32") for name in ("ksize", "strides")}


def gradient(orig_input: Array, grad: Array, strides: Any, data_format: str, **_: object) -> Any:
    order = [data_format.index(axis) for axis in "NHWC"]
    image = orig_input.transpose(order)
    best = _spans(image, strides[2], -np.inf).argmax(-1, keepdims=True)
    places = _spans(np.arange(image.size).reshape(image.shape), strides[2], 0)
    winners = np.take_along_axis(places, best, -1).astype(int)
    sums = np.bincount(winners.ravel(), grad.transpose(order).ravel(), image.size)
    return sums.reshape(image.shape).transpose(np.argsort(order))


def _spans(image: Array, stride: int, padding: float) -> Any:
    """By image, window, channel and tap."""
    short = [3 - (size - 1) % stride for size in image.shape[1:3]]
    margins = [(0, 0), *((own // 2, own - own // 2) for own in short), (0, 0)]
    padded = np.pad(image.astype("float64"), margins, constant_values=padding)
    found = np.lib.stride_tricks.sliding_window_view(padded, (4, 4), axis=(1, 2))
    found = found[:, ::stride, ::stride]
    return found.reshape(*found.shape[:4], -1)
