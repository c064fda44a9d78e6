"""Inputs for the nearest-neighbor resize gradient, and its float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def upsampled(rng: RandomState, dtype: DTypeLike, channels: int, size: int = 5) -> Arguments:
    """By a little over three, so that every pixel has at least four contributors."""
    grads = np.resize(rng.randn(4099).astype(dtype), (2, 3 * size + 2, 3 * size + 4, channels))
    return {"grads": grads, "size": np.array([size, size - 1], "int32")}


def resized(
    rng: RandomState,
    dtype: DTypeLike,
    batch: int = 2,
    size: int = 64,
    samples: int = 128,
    channels: int = 256,
) -> Arguments:
    grads = np.resize(rng.randn(4099).astype(dtype), (batch, samples, samples, channels))
    return {"grads": grads, "size": np.array([size, size], "int32")}


def gradient(
    grads: Array,
    size: Array,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Any:
    def weights(pixels: int, samples: int) -> Any:
        scale = np.float32((pixels - align_corners) / (samples - align_corners))
        positions = (np.arange(samples) + half_pixel_centers / 2).astype("float32") * scale
        nearest = np.floor(positions.astype("float64") + align_corners / 2).astype(int)
        return np.eye(pixels)[np.minimum(nearest, pixels - 1)]

    down, across = map(weights, size.tolist(), grads.shape[1:3])
    return np.einsum("nijc,iy,jx->nyxc", grads.astype("float64"), down, across, optimize=True)
