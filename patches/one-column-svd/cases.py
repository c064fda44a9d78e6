"""Inputs for the SVD of one column."""

from samebits.model.cases.hints import Arguments, DTypeLike, RandomState


def columns(rng: RandomState, dtype: DTypeLike, height: int, count: int = 3) -> Arguments:
    return {"input": rng.randn(count, height, 1).astype(dtype)}
