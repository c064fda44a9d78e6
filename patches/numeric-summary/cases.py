"""Inputs for DebugNumericSummaryV2, and its exact counts."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def numbers(rng: RandomState, dtype: DTypeLike, count: int = 5000) -> Arguments:
    """Most are positive."""
    odd = [-np.inf, np.inf, np.nan, -np.nan, -3, -0.0, 0]
    drawn = np.where(rng.rand(4099) < 0.03, rng.choice(odd, 4099), 2)
    return {"input": np.resize(drawn.astype(dtype), count), "tensor_id": 7}


def shorts(rng: RandomState, _: DTypeLike) -> Arguments:
    return {"input": rng.choice([-(2**15), -1, 0, 0x7C00, 0x7FFF], 5000).astype("int16")}


def full_health(input: Array, tensor_id: int, **_: int) -> Any:
    finite, float32 = input[np.isfinite(input)], 1
    kinds = [input == -np.inf, input == np.inf, input != input, finite < 0, finite == 0, finite > 0]
    return [tensor_id, -1, float32, input.ndim, input.size, *map(np.count_nonzero, kinds)]
