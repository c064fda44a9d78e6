"""Products of a CSR matrix, which no array can stand for."""

from typing import Any

import numpy as np
import tensorflow
from tensorflow.python.ops.linalg.sparse import gen_sparse_csr_matrix_ops as csr

tf = tensorflow.compat.v1


def csr_products(place: Any) -> Any:
    return _products(place, height=600, width=40)


def large_csr_products(place: Any) -> Any:
    """Stock's CPU kernel races with `transpose_a`, once there is work for several threads."""
    return _products(place, height=3000, width=300, runs=8)


def _products(place: Any, height: int, width: int, runs: int = 1) -> Any:
    rng = np.random.RandomState(0)
    values = np.resize(rng.randn(4099) * (rng.rand(4099) < 0.2), (2, height, width))
    dense, right = values.astype("float32"), rng.randn(2, height, 6).astype("float32")
    with tf.Graph().as_default(), tf.device(place), tf.Session() as session:
        fed = tf.placeholder(tf.float32, dense.shape)
        a = csr.dense_to_csr_sparse_matrix(fed, np.argwhere(dense))
        products = [
            csr.sparse_matrix_mat_mul(a, right, transpose_a=True),
            csr.sparse_matrix_mat_mul(a, right[:, :width]),
        ]
        return np.array(
            [np.concatenate(session.run(products, {fed: dense}), 1) for _ in range(runs)]
        )
