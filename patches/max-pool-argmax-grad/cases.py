"""Inputs for MaxPoolGradWithArgmax, and its float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def pooled(
    rng: RandomState,
    dtype: DTypeLike,
    channels: int = 3,
    include_batch_in_index: bool = False,
    batch: int = 2,
    size: int = 14,
    stride: int = 1,
    shuffled: bool = False,
) -> Arguments:
    """Windows of 4x4. When they are one pixel apart, a pixel can win sixteen."""
    image = rng.randn(batch, size, size + 3, channels).astype(dtype)

    def spans(array: Array) -> Any:
        found = np.lib.stride_tricks.sliding_window_view(array, (4, 4), axis=(1, 2))
        found = found[:, ::stride, ::stride]
        return found.reshape(*found.shape[:4], -1)

    places = np.arange(image.size).reshape(image.shape)
    best = spans(image.astype("float64")).argmax(-1, keepdims=True)
    argmax = np.take_along_axis(spans(places), best, -1)[..., 0]
    if shuffled:
        argmax = argmax[:, rng.permutation(argmax.shape[1])]
    return {
        "input": image,
        "grad": rng.randn(*argmax.shape).astype(dtype),
        "argmax": argmax if include_batch_in_index else argmax % image[0].size,
        "ksize": [1, 4, 4, 1],
        "strides": [1, stride, stride, 1],
        "padding": "VALID",
        "include_batch_in_index": include_batch_in_index,
    }


def gradient(input: Array, grad: Array, argmax: Array, **_: object) -> Any:
    size = input[0].size
    sums = [
        np.bincount(places.ravel() % size, own.ravel().astype("float64"), size)
        for places, own in zip(argmax, grad, strict=True)
    ]
    return np.reshape(sums, input.shape)
