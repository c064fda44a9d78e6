"""Inputs for the depthwise filter gradient, and its float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def convolved(
    rng: RandomState,
    dtype: DTypeLike,
    channels: int,
    multiplier: int = 1,
    stride: int = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    batch: int = 2,
    size: int = 0,
) -> Arguments:
    """With a size, the image and the filter are square."""
    image, taps = np.array([[size, size], [3, 3]] if size else [[35, 18], [3, 2]])
    windows = -(-(image if padding == "SAME" else image - taps + 1) // stride)

    def laid_out(*sizes: int) -> list[int]:
        return [sizes["NHWC".index(axis)] for axis in data_format]

    return {
        "input": np.resize(rng.randn(4099).astype(dtype), laid_out(batch, *image, channels)),
        "filter_sizes": np.array([*taps, channels, multiplier], "int32"),
        "out_backprop": rng.randn(*laid_out(batch, *windows, channels * multiplier)).astype(dtype),
        "strides": laid_out(1, stride, stride, 1),
        "padding": padding,
        "data_format": data_format,
    }


def gradient(
    input: Array,
    filter_sizes: Array,
    out_backprop: Array,
    strides: list[int],
    padding: str,
    data_format: str,
) -> Any:
    order = [data_format.index(axis) for axis in "NHWC"]
    image, grad = (tensor.astype("float64").transpose(order) for tensor in (input, out_backprop))
    stride, taps = strides[2], filter_sizes[:2]
    short = np.maximum(0, (np.array(grad.shape[1:3]) - 1) * stride + taps - image.shape[1:3])
    image = np.pad(image, [(0, 0), *zip(short // 2, short - short // 2, strict=True), (0, 0)])
    spans = np.lib.stride_tricks.sliding_window_view(image, tuple(taps), axis=(1, 2))
    by_multiple = grad.reshape(*grad.shape[:3], *filter_sizes[2:])
    return np.einsum("nyxcij,nyxcm->ijcm", spans[:, ::stride, ::stride], by_multiple)
