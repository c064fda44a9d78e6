"""Inputs for the bilinear resize gradient, and its float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def upsampled(rng: RandomState, dtype: DTypeLike, channels: int, size: int = 5) -> Arguments:
    grads = np.resize(rng.randn(4099), (2, 3 * size + 2, 3 * size + 4, channels))
    if dtype == "float64":
        # A double sums floats of like size exactly, in any order.
        grads = np.ldexp(grads, np.resize(rng.randint(-40, 1, 4099), grads.shape))
    return {
        "grads": grads.astype("float32"),
        "original_image": np.zeros((2, size, size - 1, channels), dtype),
    }


def decoder(
    rng: RandomState, dtype: DTypeLike, size: int, samples: int, channels: int, batch: int = 2
) -> Arguments:
    return {
        "grads": np.resize(rng.randn(4099).astype("float32"), (batch, samples, samples, channels)),
        "original_image": np.zeros((batch, size, size, channels), dtype),
    }


def gradient(
    grads: Array,
    original_image: Array,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Any:
    def weights(pixels: int, samples: int) -> Any:
        scale = (pixels - align_corners) / (samples - align_corners)
        shift = half_pixel_centers / 2
        positions = np.clip((np.arange(samples) + shift) * scale - shift, 0, pixels - 1)
        return np.maximum(0, 1 - abs(positions[:, None] - np.arange(pixels)))

    down, across = map(weights, original_image.shape[1:3], grads.shape[1:3])
    return np.einsum("nijc,iy,jx->nyxc", grads.astype("float64"), down, across, optimize=True)
