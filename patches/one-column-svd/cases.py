"""Inputs for the SVD of one column."""

from typing import Any

from numpy.random import RandomState
from numpy.typing import DTypeLike

Arguments = dict[str, Any]


def columns(rng: RandomState, dtype: DTypeLike, height: int, count: int = 3) -> Arguments:
    return {"input": rng.randn(count, height, 1).astype(dtype)}
