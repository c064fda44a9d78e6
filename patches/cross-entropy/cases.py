"""Inputs for softmax cross-entropy, and its float64 reference."""

import numpy as np

from samebits.model.cases.hints import Arguments, Array, DTypeLike, RandomState


def sparse(rng: RandomState, dtype: DTypeLike, classes: int, rows: int = 6) -> Arguments:
    logits = np.resize((3 * rng.randn(4099)).astype(dtype), (rows, classes))
    return {"features": logits, "labels": rng.randint(0, classes, rows)}


def dense(
    rng: RandomState, dtype: DTypeLike, classes: int, rows: int = 6, one_label: bool = False
) -> Arguments:
    labels = rng.dirichlet(np.ones(classes), () if one_label else rows).astype(dtype)
    return sparse(rng, dtype, classes, rows) | {"labels": labels}


def loss_and_gradient(features: Array, labels: Array) -> tuple[Array, Array]:
    logits = features.astype("float64")
    if labels.dtype.kind == "i":
        labels = labels[:, None] == np.arange(logits.shape[1])
    logs = logits - np.logaddexp.reduce(logits, 1, keepdims=True)
    return -(labels * logs).sum(1), np.exp(logs) - labels
