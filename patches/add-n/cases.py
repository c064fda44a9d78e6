"""Inputs for AddN, and its float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def addends(rng: RandomState, dtype: DTypeLike, count: int, size: int = 1001) -> Arguments:
    real, imaginary = rng.randn(2, count, 4099)
    numbers = real + 1j * imaginary if np.dtype(dtype).kind == "c" else real
    return {"inputs": [np.resize(own.astype(dtype), size) for own in numbers]}


def total(inputs: list[Array]) -> Any:
    return (
        np.array(inputs).astype("complex128" if inputs[0].dtype.kind == "c" else "float64").sum(0)
    )
