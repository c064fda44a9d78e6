"""Inputs for AdjustContrastv2, and its float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def pictures(
    rng: RandomState, dtype: DTypeLike, channels: int, size: int = 37, batch: int = 2
) -> Arguments:
    images = np.resize(rng.uniform(0, 1, 4099).astype(dtype), (batch, size, size + 4, channels))
    return {"images": images, "contrast_factor": np.array(0.3, "float32")}


def stretched(images: Array, contrast_factor: Array) -> Any:
    pixels = images.astype("float64")
    means = pixels.mean((-3, -2), keepdims=True)
    return (pixels - means) * contrast_factor + means
