"""Each backport is the numeric gradient of a stock op. The matrix has its float64 reference."""

import numpy as np
import pytest

from tests.wheels.calls import Call

RNG = np.random.RandomState(0)
TABLE, IMAGE, LOGITS = RNG.randn(4, 3), RNG.randn(2, 5, 4, 2), RNG.randn(3, 5)
IDS = np.sort(RNG.randint(0, 4, 30))
PAIRS = np.stack([RNG.randint(0, 4, 30), RNG.randint(0, 3, 30)], 1)
GATHER = Call("Gather", {"params": TABLE, "indices": IDS}), "params"
GATHER_ND = Call("GatherNd", {"params": TABLE, "indices": PAIRS}), "params"
SLIDING = {"strides": [1, 2, 2, 1], "padding": "SAME"}
PADDED = SLIDING | {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 2, 1, 0, 1, 0, 0]}
POOLING = SLIDING | {"ksize": [1, 3, 3, 1]}


def depthwise(sliding):
    forward = Call("DepthwiseConv2dNative", {"input": IMAGE, "filter": RNG.randn(3, 2, 2, 2)})
    known = {"input": IMAGE, "filter_sizes": np.array([3, 2, 2, 2], "int32"), **sliding}
    backward = "DepthwiseConv2dNativeBackpropFilter"
    return forward.but(**sliding), "filter", backward, "out_backprop", known


def pooling(op, window):
    forward = Call("MaxPool", {"input": IMAGE, **POOLING})
    known = {"orig_input": IMAGE, "orig_output": np.zeros((2, 3, 2, 2)), **POOLING, **window}
    return forward, "input", op, "grad", known


# A forward call and its varied argument; our op, its argument for the gradient, and its others.
GRADIENTS = [
    (*GATHER, "SegmentSum", "data", {"segment_ids": IDS}),
    (*GATHER, "UnsortedSegmentSum", "data", {"segment_ids": IDS, "num_segments": np.array(4)}),
    (*GATHER, "ResourceScatterAdd", "updates", {"resource": 0 * TABLE, "indices": IDS}),
    (*GATHER_ND, "ScatterNd", "updates", {"indices": PAIRS, "shape": np.array([4, 3])}),
    (*GATHER_ND, "TensorScatterAdd", "updates", {"tensor": 0 * TABLE, "indices": PAIRS}),
    depthwise(SLIDING),
    depthwise(PADDED),
    (
        Call("BiasAdd", {"value": IMAGE, "bias": np.zeros(2)}),
        "bias",
        "BiasAddGrad",
        "out_backprop",
        {},
    ),
    pooling("MaxPoolGrad", {}),
    pooling("MaxPoolGradV2", {k: np.array(POOLING[k], "int32") for k in ("ksize", "strides")}),
]


def numeric_gradient(cpu, call, name, weights):
    at = call.arguments[name]
    steps = 1e-6 * np.eye(at.size).reshape(-1, *at.shape)
    ups, downs = ([cpu.run(call.but(**{name: at + s * step})) for step in steps] for s in (1, -1))
    slopes = [((up - down) * weights).sum() / 2e-6 for up, down in zip(ups, downs, strict=True)]
    return np.reshape(slopes, at.shape)


def test_a_backport_is_the_gradient_of_its_forward_op(install):
    installed = install("2.3")
    with installed.worker(2, TF_DETERMINISTIC_OPS=1) as cpu, installed.simulated() as gpu:
        for forward, name, op, incoming, others in GRADIENTS:
            weights = RNG.randn(*cpu.run(forward).shape)
            wanted = numeric_gradient(cpu, forward, name, weights)
            for device in (cpu, gpu):
                found = device.run_ours(Call(op, {incoming: weights, **others}))
                np.testing.assert_allclose(found, wanted, atol=1e-7, err_msg=op)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_cross_entropy_gives_the_gradient_of_stocks_loss(install, devices_2_3, is_sparse):
    op = f"{'Sparse' * is_sparse}SoftmaxCrossEntropyWithLogits"
    labels = np.array([4, 0, 2]) if is_sparse else RNG.dirichlet(np.ones(5), 3)
    with install("2.3").worker(1) as switched_off:
        loss = Call(op, {"features": LOGITS, "labels": labels})
        wanted = numeric_gradient(switched_off, loss, "features", 1)
    narrow = {k: v.astype("float32") if v.dtype == float else v for k, v in loss.arguments.items()}
    for device in devices_2_3:
        np.testing.assert_allclose(device.run_ours(Call(op, narrow, output=1)), wanted, atol=1e-6)


def test_a_model_saved_with_the_switch_off_reaches_our_kernels(installed, tmp_path):
    save = f"""
import tensorflow as tf
model = tf.Module()
model.bias = tf.Variable(tf.zeros([3]))
model.loss = tf.function(
    lambda x, y: tf.nn.sparse_softmax_cross_entropy_with_logits(y, tf.nn.bias_add(x, model.bias)),
    [tf.TensorSpec([2000, 3]), tf.TensorSpec([2000], tf.int32)],
)
tf.saved_model.save(model, {str(tmp_path)!r})
"""
    tune = f"""
import tensorflow as tf
from tensorflow.python import _samebits
tf.determinism.enable(seed=1)
with tf.device("CPU:0"):
    model = tf.saved_model.load({str(tmp_path)!r})
    x, y = tf.random.normal([2000, 3]), tf.zeros([2000], tf.int32)
    with tf.GradientTape() as tape:
        loss = model.loss(x, y)
    tape.gradient(loss, model.bias)
print(*sorted(op for (op, _), (_, calls) in _samebits.tallies().items() if calls))
"""
    installed.run(save)
    ours = set(installed.run(tune).stdout.split())
    old = {"BiasAddGrad"} if installed.release.line == "2.3" else set()
    assert ours >= {"SparseSoftmaxCrossEntropyWithLogits", *old}
