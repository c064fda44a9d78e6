"""Inputs for the scatters. Each function is named for the argument that holds the rows."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, DTypeLike, RandomState


def ref(
    rng: RandomState,
    dtype: DTypeLike,
    items: int = 300,
    rows: int = 6,
    width: int = 5,
    coordinates: int = 0,
    scalar: bool = False,
    spread: float = 0.1,
) -> Arguments:
    """With no coordinates, an index is a row's number. Terms near 1 keep a product finite."""
    table = rng.uniform(0.5, 1.5, (rows, width)).astype(dtype)
    sizes = table.shape[: coordinates or 1]
    indices = rng.randint(0, sizes, (items, len(sizes))).astype("int32")
    terms = rng.uniform(1 - spread, 1 + spread, 4099)
    terms = terms + 1j * terms[::-1] if table.dtype.kind == "c" else terms
    shape = () if scalar else (items, *table.shape[len(sizes) :])
    return {
        "ref": table,
        "indices": indices if coordinates else indices[:, 0].astype("int64"),
        "updates": np.resize(terms.astype(dtype), shape),
    }


def resource(rng: RandomState, dtype: DTypeLike, **sizes: Any) -> Arguments:
    return _renamed(ref(rng, dtype, **sizes), "resource")


def tensor(rng: RandomState, dtype: DTypeLike, **sizes: Any) -> Arguments:
    return _renamed(ref(rng, dtype, **sizes), "tensor")


def input(rng: RandomState, dtype: DTypeLike, **sizes: Any) -> Arguments:
    return _renamed(ref(rng, dtype, **sizes), "input")


def _renamed(drawn: Arguments, name: str) -> Arguments:
    return {name: drawn.pop("ref"), **drawn}
