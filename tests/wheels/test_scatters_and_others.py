"""What the matrix's cases cannot hold: NaN, extreme values, and ops that only a program reaches."""

import itertools

import numpy as np
import pytest

from samebits.running.runner.worker import RaisedError
from tests.support import NEWEST
from tests.wheels.calls import Call, assert_same_bits
from tests.wheels.harness import simulation

RNG = np.random.RandomState(0)


@pytest.mark.parametrize("op", ["ScatterMin", "ScatterMax", "ScatterUpdate"])
def test_nans_and_signed_zeros_fall_as_in_stocks_loop(stock, ours, op):
    table, updates = (RNG.choice([np.nan, 0.0, -0.0, 1, -1], (n, 3)) for n in (40, 90))
    call = Call(op, {"ref": table, "indices": RNG.randint(0, 40, 90), "updates": updates})
    assert_same_bits(ours.run_ours(call), stock.run(call))


@pytest.mark.parametrize(
    ("op", "name", "dtype", "indices"),
    [
        ("ResourceScatterUpdate", "resource", "bool", (200,)),
        ("TensorScatterUpdate", "tensor", "int64", (200, 1)),
    ],
)
def test_the_last_update_wins_in_any_type(devices_2_3, op, name, dtype, indices):
    ids, updates = RNG.randint(0, 9, indices, "int32"), RNG.randint(0, 2, (200, 5)).astype(dtype)
    wanted = np.ones((10, 5), dtype)
    call = Call(op, {name: wanted.copy(), "indices": ids, "updates": updates})
    for row, update in zip(ids.ravel(), updates, strict=True):
        wanted[row] = update
    for device in devices_2_3:
        assert_same_bits(device.run_ours(call), wanted)


def test_an_index_out_of_range_is_dropped_on_the_gpu(simulated):
    arguments = {"indices": np.array([-1, 1, 2]), "updates": np.array([5.0, 6, 7])}
    for op, wanted in {"ScatterMul": [2, 12], "ScatterUpdate": [2, 6]}.items():
        assert (
            simulated.run_ours(Call(op, {"ref": np.full(2, 2.0), **arguments})).tolist() == wanted
        )


def test_a_variable_may_be_its_own_update(installed):
    script = """
import numpy as np, tensorflow.compat.v1 as tf
tf.disable_v2_behavior()
start = np.random.rand(4000, 64).astype("float32")
table = tf.Variable(start)
with tf.Session() as session:
    session.run(table.initializer)
    found = session.run(tf.scatter_add(table, np.arange(4000)[::-1], table))
np.testing.assert_array_equal(found, start + start[::-1])
"""
    installed.run(script, TF_DETERMINISTIC_OPS=1)


@pytest.mark.slow
@pytest.mark.parametrize("installed", [NEWEST], indirect=True)
def test_a_column_of_any_size_has_its_length(ours):
    scales = np.array([0, 1e-310, 1e-200, 1e-130, 1, 1e130, 1e300])
    columns = scales[:, None, None] * np.array([[-3.0], [4], [0]])
    s, u, v = (
        ours.run_ours(Call("Svd", {"input": columns, "full_matrices": True}, output=i))
        for i in range(3)
    )
    np.testing.assert_allclose(s[:, 0], 5 * scales, rtol=1e-12)
    np.testing.assert_allclose(u[..., :1] * s[:, None] * v, columns, rtol=1e-12)
    np.testing.assert_allclose(u @ u.transpose(0, 2, 1), [np.eye(3)] * len(scales), atol=1e-12)
    for i in range(3):
        assert np.isnan(ours.run(Call("Svd", {"input": np.array([[np.inf], [1]])}, i))).all()


@pytest.mark.slow
@pytest.mark.parametrize("installed", [NEWEST], indirect=True)
def test_an_empty_column_has_stocks_svd(stock, ours):
    for shape, is_full, output in itertools.product(
        [(2, 0, 1), (0, 3, 1)], [False, True], range(3)
    ):
        call = Call("Svd", {"input": np.zeros(shape), "full_matrices": is_full}, output)
        assert_same_bits(ours.run_ours(call), stock.run(call))


@pytest.mark.slow
@pytest.mark.parametrize("installed", [NEWEST], indirect=True)
def test_a_sparse_bincount_words_a_stray_index_as_stock_does(stock, workers):
    arguments = {name: np.array([1]) for name in ("values", "dense_shape")}
    arguments |= {"size": np.array(2), "weights": np.ones(1, "float32")}
    for index, caller in itertools.product([-2, 1], [stock, workers[2]]):
        with pytest.raises(RaisedError, match="out of bounds"):
            caller.run(Call("SparseBincount", arguments | {"indices": np.array([[index]])}))


def test_every_form_of_a_csr_product_is_the_dense_one(installed):
    script = """
import itertools, numpy as np, tensorflow as tf
from tensorflow.python import _samebits
from tensorflow.python.ops.linalg.sparse import gen_sparse_csr_matrix_ops as csr
rng = np.random.RandomState(0)
FORMS = {"": lambda x: x, "transpose": lambda x: x.swapaxes(-1, -2)}
FORMS["adjoint"] = lambda x: x.swapaxes(-1, -2).conj()
calls = 0
choices = [(), (3,)], list(FORMS)[1:], FORMS, [False, True]
for batch, of_a, of_b, turns in itertools.product(*choices):
    a, b = (rng.randn(*batch, *size, 2) @ [1, 1j] for size in [(4, 5), (5, 6)])
    a *= rng.rand(*a.shape) < 0.4
    stored = FORMS[of_a](a)
    flags = {f"{form}_{name}": True for form, name in [(of_a, "a"), (of_b, "b")] if form}
    found = csr.sparse_matrix_mat_mul(
        csr.dense_to_csr_sparse_matrix(stored, np.argwhere(stored)), FORMS[of_b](b),
        transpose_output=turns, conjugate_output=turns, **flags)
    np.testing.assert_allclose(found, FORMS["adjoint" * turns](a @ b), atol=1e-12)
    calls += 1
assert _samebits.tallies()["SparseMatrixMatMul", "CPU"][1] == calls
"""
    installed.run(script, TF_DETERMINISTIC_OPS=1)


@pytest.mark.slow
def test_xla_is_given_no_scatter_for_a_gpu(install):
    """Its optimizer cannot run on the simulator, so this reads the program before that."""
    script = """
import tensorflow as tf
def gradient(x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        image = tf.nn.max_pool2d(tf.nn.max_pool3d(x, 3, 2, "SAME")[0], 3, 2, "SAME")
        y = tf.image.resize(image, [9, 9], "nearest") if resizes else image
    return tape.gradient(y, x, y)
resizes = tf.determinism.status().enabled
with tf.device("CPU:0"):
    x = tf.ones([1, 8, 8, 8, 2])
compiled = tf.function(gradient, jit_compile=True, autograph=False)
print(compiled.experimental_get_compiler_ir(x)(stage="hlo", device_name="/device:GPU:0"))
"""
    ours, stocks = (
        install(NEWEST).run(script, TF_DETERMINISTIC_OPS=switch, **simulation()).stdout
        for switch in (1, 0)
    )
    assert (ours.count("scatter("), stocks.count("select-and-scatter(")) == (0, 2)
    assert " gather(" in ours
