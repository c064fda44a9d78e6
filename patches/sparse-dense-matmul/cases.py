"""Inputs for SparseTensorDenseMatMul, and its float64 reference."""

from typing import Any

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def matrices(
    rng: RandomState,
    dtype: DTypeLike,
    columns: int = 5,
    rows: int = 23,
    nonzeros: int = 600,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    inner: int = 41,
) -> Arguments:
    """The indices are in no order, and some come twice."""
    a_shape = [rows, inner][:: -1 if adjoint_a else 1]
    b_shape = [inner, columns][:: -1 if adjoint_b else 1]

    def numbers(*shape: int) -> Any:
        real, imaginary = rng.randn(2, *shape)
        return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)

    return {
        "a_indices": np.stack([rng.randint(0, size, nonzeros) for size in a_shape], 1),
        "a_values": numbers(nonzeros),
        "a_shape": np.array(a_shape, "int64"),
        "b": numbers(*b_shape),
        "adjoint_a": adjoint_a,
        "adjoint_b": adjoint_b,
    }


def product(
    a_indices: Array, a_values: Array, a_shape: Array, b: Array, adjoint_a: bool, adjoint_b: bool
) -> Any:
    wide = "complex128" if b.dtype.kind == "c" else "float64"
    a, b = np.zeros(a_shape, wide), b.astype(wide)
    np.add.at(a, tuple(a_indices.T), a_values.astype(wide))
    return (a.conj().T if adjoint_a else a) @ (b.conj().T if adjoint_b else b)
