"""Inputs for the crop gradients, and the image gradient's float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def crowded(rng: RandomState, dtype: DTypeLike) -> Arguments:
    """Every box covers the whole image, so stock's threads meet on every pixel."""
    return {
        "grads": _noise(rng, 256, 14, 14, 64),
        "boxes": np.tile(np.array([0, 0, 1, 1], "float32"), (256, 1)),
        "box_ind": np.zeros(256, "int32"),
        **_image_size((1, 16, 16, 64), dtype),
    }


def by_image(rng: RandomState, dtype: DTypeLike, channels: int, height: int = 6) -> Arguments:
    crops = _crops(rng, height + 2, channels)
    if dtype == "float64":
        # A double sums floats of like size exactly, in any order.
        exponents = np.resize(rng.randint(-40, 1, 4099), crops["grads"].shape)
        crops["grads"] = np.ldexp(crops["grads"], exponents)
    return crops | _image_size((2, height, 5, channels), dtype)


def by_boxes(rng: RandomState, dtype: DTypeLike, channels: int) -> Arguments:
    return _crops(rng, 8, channels) | {"image": rng.randn(2, 6, 5, channels).astype(dtype)}


def detector_by_image(rng: RandomState, dtype: DTypeLike, **sizes: Any) -> Arguments:
    crops, image = _detections(rng, **sizes)
    return crops | _image_size(image, dtype)


def detector_by_boxes(rng: RandomState, dtype: DTypeLike, **sizes: Any) -> Arguments:
    crops, image = _detections(rng, **sizes)
    return crops | {"image": _noise(rng, *image).astype(dtype)}


def image_gradient(
    grads: Array,
    boxes: Array,
    box_ind: Array,
    image_size: Array,
    method: str = "bilinear",
    **_: object,
) -> Any:
    def weights(ends: Array, pixels: int, samples: int) -> Any:
        # In float32, since that decides which samples are inside.
        step = (ends[:, 1:] - ends[:, :1]) * (pixels - 1) / (samples - 1)
        at = ends[:, :1] * (pixels - 1) + np.arange(samples, dtype="float32") * step
        inside = (at >= 0) & (at <= pixels - 1)
        at = np.floor(at.astype("float64") + 0.5) if method == "nearest" else at
        return np.maximum(0, 1 - abs(at[..., None] - np.arange(pixels))) * inside[..., None]

    batch, height, width = image_size.tolist()[:3]
    down = weights(boxes[:, 0::2], height, grads.shape[1])
    across = weights(boxes[:, 1::2], width, grads.shape[2])
    owner = np.eye(batch)[box_ind]
    terms = grads.astype("float64"), owner, down, across
    return np.einsum("bijc,bn,biy,bjx->nyxc", *terms, optimize=True)


def _crops(rng: RandomState, rows: int, channels: int) -> Arguments:
    """Ordinary, flipped and outlying boxes, one empty, and three that span each image."""
    boxes = rng.uniform(-0.2, 1.2, (48, 4))
    boxes[0:48:7][:6] = [0, 0, 1, 1]
    boxes[1] = 0.4
    return {
        "grads": _noise(rng, 48, rows, 9, channels),
        "boxes": boxes.astype("float32"),
        "box_ind": np.arange(48, dtype="int32") % 2,
    }


def _detections(
    rng: RandomState,
    boxes: int = 512,
    crop: int = 7,
    batch: int = 2,
    size: int = 64,
    channels: int = 256,
    one_spot: bool = False,
) -> tuple[Arguments, tuple[int, ...]]:
    """The crops, of up to half the image's size, and the image's shape."""
    corner, extent = rng.uniform(0, 0.5, (2, boxes, 2)).astype("float32")
    if one_spot:
        corner, extent = 0.5 + corner / 50, 0.05 + extent / 50
    return {
        "grads": _noise(rng, boxes, crop, crop, channels),
        "boxes": np.hstack([corner, corner + extent]),
        "box_ind": rng.randint(0, batch, boxes).astype("int32"),
    }, (batch, size, size, channels)


def _noise(rng: RandomState, *shape: int) -> Array:
    """It repeats, with a prime period, so that the GPU kit compresses."""
    return np.resize(rng.randn(4099).astype("float32"), shape)


def _image_size(shape: tuple[int, ...], dtype: DTypeLike) -> Arguments:
    return {"image_size": np.array(shape, "int32"), "T": np.dtype(dtype).name}
