"""Inputs for the gradients of fake quantization, and their float64 reference."""

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def activations(rng: RandomState, dtype: DTypeLike, rows: int, channels: int = 0) -> Arguments:
    """A quarter or so lie beyond each limit. With no channels, one range serves them all."""
    limits = (channels,) if channels else ()
    return {
        "gradients": np.resize(rng.randn(4099).astype(dtype), (rows, *limits)),
        "inputs": np.resize(rng.randn(4111).astype(dtype), (rows, *limits)),
        "min": np.asarray(rng.uniform(-0.9, -0.5, limits), dtype),
        "max": np.asarray(rng.uniform(0.5, 0.9, limits), dtype),
    }


def passed_and_clipped(
    gradients: Array,
    inputs: Array,
    min: Array,
    max: Array,
    num_bits: int = 8,
    narrow_range: bool = False,
) -> tuple[Array, Array, Array]:
    steps = 2**num_bits - 1 - narrow_range
    step = (max.astype("float64") - min) / steps
    low = np.round(min / step) * step
    below, above = inputs < low, inputs > low + steps * step
    grads = gradients.astype("float64")
    return grads * ~(below | above), (grads * below).sum(0), (grads * above).sum(0)
