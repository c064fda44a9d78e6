"""Inputs for timing the transposed product of a CSR matrix."""

import numpy as np

from samebits.model.cases.hints import Arguments, DTypeLike, RandomState


def graph(rng: RandomState, dtype: DTypeLike, nodes: int, edges: int, columns: int) -> Arguments:
    places = np.unique(rng.randint(0, nodes**2, edges))
    return {
        "a": {
            "op": "SparseTensorToCSRSparseMatrix",
            "indices": np.stack(np.divmod(places, nodes), 1),
            "values": rng.randn(len(places)).astype(dtype),
            "dense_shape": np.array([nodes, nodes]),
        },
        "b": rng.randn(nodes, columns).astype(dtype),
        "transpose_a": True,
    }
