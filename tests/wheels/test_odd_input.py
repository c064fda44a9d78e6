"""The ops beyond the image gradients, on input that is wrong, empty or extreme."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samebits.running.runner.worker import RaisedError
from tests.wheels import calls
from tests.wheels.calls import Call, assert_same_bits

SPARSE_ENTROPY = "SparseSoftmaxCrossEntropyWithLogits"
REFUSALS = ("InvalidArgumentError", "UnimplementedError")
RESHAPES = {
    "empty": lambda a, axis: a[(slice(None),) * axis + (slice(0),)],
    "shorter": lambda a, axis: np.delete(a, 0, axis),
    "longer": lambda a, axis: np.concatenate([a, a], axis),
    "one axis fewer": lambda a, axis: np.asarray(a.take(0, axis)),
    "one axis more": lambda a, axis: np.expand_dims(a, axis),
    "negative": lambda a, _: np.asarray(-a - 1).astype(a.dtype),
    "larger": lambda a, _: np.asarray(a + 9).astype(a.dtype),
}


@pytest.fixture(scope="module")
def by_op(installed):
    found = calls.first_of_each_op(installed.release)
    # One takes a list, one has no GPU kernel, and a wider SVD needs cuSOLVER.
    return {op: call for op, call in found.items() if op not in ("AddN", "SparseBincount", "Svd")}


def outcome(caller, call):
    try:
        return caller.run(call)
    except RaisedError as error:
        return str(error)


@settings(max_examples=400)
@given(data=st.data())
def test_a_spoiled_call_is_refused_or_has_the_same_bits_everywhere(by_op, workers, simulated, data):
    """The simulator ends the worker at any access out of bounds."""
    call = by_op[data.draw(st.sampled_from(sorted(by_op)))]
    tensors = {k: v for k, v in call.arguments.items() if isinstance(v, np.ndarray)}
    reshape = RESHAPES[data.draw(st.sampled_from(sorted(RESHAPES)))]
    axis = data.draw(st.integers(0, 3))
    for name in data.draw(st.sets(st.sampled_from(sorted(tensors)), min_size=1)):
        array = np.atleast_1d(tensors[name]) if axis else tensors[name]
        if array.size and (array.ndim or reshape in list(RESHAPES.values())[-3:]):
            call = call.but(**{name: reshape(array, axis % max(array.ndim, 1))})
    on_cpu, on_gpu = outcome(workers[2], call), outcome(simulated, call)
    if isinstance(on_cpu, str):
        assert on_cpu.startswith(REFUSALS)
        assert not isinstance(on_gpu, str) or on_gpu.startswith(REFUSALS)
    else:
        assert_same_bits(on_gpu, on_cpu)


@pytest.mark.parametrize(
    ("op", "name", "index", "cpu_says"),
    [
        ("UnsortedSegmentSum", "segment_ids", -5, None),
        ("UnsortedSegmentSum", "segment_ids", 30, "out of range"),
        ("ScatterNd", "indices", -1, "does not index into"),
        ("TensorScatterAdd", "indices", 6, "does not index into"),
        ("ResourceScatterAdd", "indices", -1, "is not in"),
        ("ResourceScatterAdd", "indices", 2**40, "is not in"),
        ("Bincount", "arr", 2**31 - 1, None),
        ("Bincount", "arr", -1, "non-negative"),
        ("MaxPoolGradWithArgmax", "argmax", 14 * 17 * 3, "out of range"),
        ("SparseTensorDenseMatMul", "a_indices", 23, "out of bounds"),
    ],
)
def test_the_cpu_refuses_an_index_out_of_range_and_the_gpu_drops_its_item(
    install, op, name, index, cpu_says, devices_2_3
):
    cpu, gpu = devices_2_3
    call = calls.first_of_each_op(install("2.3").release)[op]
    terms = next(
        k for k in ("data", "updates", "weights", "grad", "a_values") if k in call.arguments
    )
    indices, values = call.arguments[name].copy(), call.arguments[terms].copy()
    indices.flat[0] = index
    values[(0,) * (values.ndim if op == "MaxPoolGradWithArgmax" else 1)] = 0
    wanted, spoiled = cpu.run(call.but(**{terms: values})), call.but(**{name: indices})
    np.testing.assert_allclose(gpu.run_ours(spoiled), wanted, rtol=1e-5, atol=1e-3)
    if cpu_says is None:
        assert_same_bits(cpu.run_ours(spoiled), gpu.run(spoiled))
    else:
        with pytest.raises(RaisedError, match=f"InvalidArgumentError.*{cpu_says}"):
            cpu.run(spoiled)


@pytest.mark.parametrize(
    ("op", "name", "place"),
    [(SPARSE_ENTROPY, "labels", 0), ("SparseTensorDenseMatMul", "a_indices", 1)],
)
def test_an_index_to_read_by_gives_nan_on_the_gpu(install, devices_2_3, op, name, place):
    cpu, gpu = devices_2_3
    call = calls.first_of_each_op(install("2.3").release)[op]
    indices = call.arguments[name].copy()
    row = indices.flat[0] if place else 0
    indices.flat[place] = 10**6
    assert np.nonzero(np.isnan(gpu.run_ours(call.but(**{name: indices}))))[0].tolist() == [row]
    with pytest.raises(RaisedError, match=r"out of (range|bounds)"):
        cpu.run(call.but(**{name: indices}))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_our_exp_and_log_are_close_over_their_whole_range(devices_2_3, dtype):
    gaps = np.concatenate([np.geomspace(1e-9, 1e4, 3000), [0, np.finfo(dtype).max]]).astype(dtype)
    logits = np.stack([0 * gaps, -gaps], 1)
    call = Call(
        "SoftmaxCrossEntropyWithLogits", {"features": logits, "labels": np.array([1, 0], dtype)}
    )
    wide, kind = np.exp(-gaps.astype(np.longdouble)), np.finfo(dtype)
    for device in devices_2_3:
        np.testing.assert_allclose(device.run_ours(call), np.log1p(wide), rtol=0, atol=2 * kind.eps)
        softmax = device.run_ours(Call(call.op, call.arguments, output=1))[:, 1]
        np.testing.assert_allclose(softmax, wide / (1 + wide), 4 * kind.eps, 2 * kind.tiny)


def test_masked_classes_leave_the_sparse_loss_finite(devices_2_3):
    logits = np.array([[-np.inf, 1, 1], [np.nan, 1, 1]], "float32")
    call = Call(SPARSE_ENTROPY, {"features": logits, "labels": np.array([1, 1])})
    for device in devices_2_3:
        np.testing.assert_allclose(device.run_ours(call), [np.log(2), np.nan], 1e-6)


@settings(max_examples=60)
@given(
    sizes=st.tuples(*[st.integers(1, 9)] * 2, *[st.integers(1, 3)] * 6),
    padding=st.sampled_from(["SAME", "VALID"]),
)
def test_dilation_has_stocks_windows_and_winners(stock, workers, simulated, sizes, padding):
    rng = np.random.RandomState(sizes)
    image, taps, strides, rates = np.reshape(sizes, (4, 2)).tolist()
    image = np.add(image, 6 * (padding == "VALID"))
    arguments = {
        "input": rng.randint(0, 4, (2, *image, 3)).astype("float32"),
        "filter": rng.randint(0, 2, (*taps, 3)).astype("float32"),
        "strides": [1, *strides, 1],
        "rates": [1, *rates, 1],
        "padding": padding,
    }
    dilated = stock.run(Call("Dilation2D", arguments))
    # A window that meets no pixel has no gradient to speak of.
    arguments["out_backprop"] = (rng.randint(-9, 9, dilated.shape) * (dilated >= 0)).astype(
        "float32"
    )
    for op in ("Dilation2DBackpropInput", "Dilation2DBackpropFilter"):
        for ours in (workers[2], simulated):
            assert_same_bits(ours.run_ours(Call(op, arguments)), stock.run(Call(op, arguments)))


@settings(max_examples=60)
@given(
    limits=st.tuples(
        *[st.sampled_from([0.0, -1.0, 1.0]) | st.floats(-2, 2).map(lambda x: round(x, 3))] * 2
    ),
    num_bits=st.integers(2, 16),
    narrow_range=st.booleans(),
)
def test_fake_quantization_nudges_its_range_as_stock_does(
    stock, workers, simulated, limits, num_bits, narrow_range
):
    low, high = sorted(limits)
    arguments = {
        "gradients": np.ones(4097, "float32"),
        "inputs": np.linspace(-4, 4, 4097, dtype="float32"),
        "min": np.array(low, "float32"),
        "max": np.array(high + (low == high != 0), "float32"),
        "num_bits": num_bits,
        "narrow_range": narrow_range,
    }
    for output in range(3):
        call = Call("FakeQuantWithMinMaxVarsGradient", arguments, output)
        for ours in (workers[2], simulated):
            assert_same_bits(ours.run_ours(call), stock.run(call))


def test_a_sparse_update_leaves_earlier_reads_of_the_variable_alone(install):
    script = """
import tensorflow as tf
from tensorflow.python import _samebits
variable = tf.Variable(tf.zeros([3, 2]))
before = variable.read_value()
variable.scatter_add(tf.IndexedSlices(tf.ones([2, 2]), [1, 1]))
between = variable.read_value()
variable.scatter_add(tf.IndexedSlices(tf.ones([1, 2]), [1]))
print([float(value[1, 0]) for value in (before, between, variable)])
print(_samebits.tallies()["ResourceScatterAdd", "CPU"][1])
"""
    printed = install("2.3").run(script, TF_DETERMINISTIC_OPS=1).stdout
    assert printed.splitlines() == ["[0.0, 2.0, 3.0]", "2"]
