"""Products of a CSR matrix, which no array can stand for."""

from typing import Any

import numpy as np
import tensorflow
from tensorflow.python.ops.linalg.sparse import gen_sparse_csr_matrix_ops as csr

tf = tensorflow.compat.v1


def csr_products(place: Any) -> Any:
    """Stock's CPU kernel races only with `transpose_a`."""
    rng = np.random.RandomState(0)
    dense = (rng.randn(2, 600, 40) * (rng.rand(2, 600, 40) < 0.2)).astype("float32")
    right = rng.randn(2, 600, 6).astype("float32")
    with tf.Graph().as_default(), tf.device(place), tf.Session() as session:
        fed = tf.placeholder(tf.float32, dense.shape)
        a = csr.dense_to_csr_sparse_matrix(fed, np.argwhere(dense))
        products = [
            csr.sparse_matrix_mat_mul(a, right, transpose_a=True),
            csr.sparse_matrix_mat_mul(a, right[:, :40]),
        ]
        return np.concatenate(session.run(products, {fed: dense}), 1)
