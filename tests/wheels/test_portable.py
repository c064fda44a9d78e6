"""Portable mode: its ops are right, their bits never change, and all else is an error."""

import functools
import pickle
import textwrap
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from tests.wheels.harness import INSIDE, check, simulation, variables

PORTABLE = {"TF_DETERMINISM_PORTABLE": 1}
PRELUDE = """
import os
import tensorflow as tf

def error_of(action):
    try:
        action()
    except (tf.errors.OpError, RuntimeError) as error:
        return f"{type(error).__name__}: {error}"
    raise AssertionError("It ran.")
"""


def run(installed, script, **settings):
    return installed.run(PRELUDE + textwrap.dedent(script), **settings).stdout


@pytest.fixture(scope="module")
def ops(installed, tmp_path_factory):
    def saved(python, *arguments, **settings):
        file = tmp_path_factory.mktemp("ops") / "results"
        check([python, INSIDE / "portable_ops.py", file, *arguments], env=variables(**settings))
        tables = pickle.loads(file.read_bytes())
        results, references = (
            {
                name: np.frombuffer(data, dtype).reshape(shape)
                for name, (dtype, shape, data) in table.items()
            }
            for table in tables
        )
        return SimpleNamespace(results=results, references=references)

    ours = functools.partial(saved, installed.python, **PORTABLE)
    with ThreadPoolExecutor(2) as pool:
        runs = {
            "ours": pool.submit(ours, 1, TF_ENABLE_ONEDNN_OPTS=0),
            "stock": pool.submit(saved, installed.stock_environment.python, 2),
            "busy": pool.submit(ours, 8, TF_ENABLE_ONEDNN_OPTS=1),
            "narrow": pool.submit(ours, 3, "avx2"),
        }
    return SimpleNamespace(**{name: one.result() for name, one in runs.items()})


def bits(array):
    return np.where(np.isnan(array), np.nan, array).tobytes()


def test_no_setting_changes_a_bit(ops):
    for other in (ops.busy, ops.narrow):
        ours = ops.ours.results.items()
        assert [name for name, one in ours if bits(one) != bits(other.results[name])] == []


def test_results_are_near_their_reference(ops):
    far = []
    for name, found in ops.ours.results.items():
        if name.startswith("function"):
            continue
        expected = ops.ours.references.get(name, ops.stock.results.get(name))
        assert found.shape == expected.shape, name
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
        margin = 200 * np.finfo(found.dtype).eps * scale
        if not np.allclose(found, expected, 0, margin, equal_nan=True):
            far.append((name, np.abs(found - expected).max() / margin))
    assert far == []


def test_functions_are_within_a_few_units_in_the_last_place(ops):
    worst = {}
    for name, exact in ops.ours.references.items():
        if name.startswith("function"):
            found = ops.ours.results[name]
            with np.errstate(all="ignore"):
                rounded = exact.astype(found.dtype)
                is_edge = ~np.isfinite(rounded)
                assert bits(found[is_edge]) == bits(rounded[is_edge]), name
                error = np.maximum(abs(found - exact) - np.finfo(found.dtype).tiny, 0)
                worst[name] = float((error / np.spacing(abs(rounded)))[~is_edge].max())
    assert {name: units for name, units in worst.items() if not units < 6} == {}


def test_long_sums_are_about_as_accurate_as_stocks(ops):
    ratios = {}
    for name, exact in ops.ours.references.items():
        found, stocks = ops.ours.results[name], ops.stock.results.get(name)
        if name.startswith("long") and found.dtype == "float32" and found.size >= 70:
            ours, theirs = (np.linalg.norm(one - exact) for one in (found, stocks))
            ratios[name] = ours / theirs if ours else 0
    assert {name: ratio for name, ratio in ratios.items() if ratio > 1.5} == {}


def test_keras_trains_to_the_same_weights_in_any_setting(installed):
    def digests(threads, onednn):
        command = [installed.python, INSIDE / "portable_keras.py", threads]
        return check(command, env=variables(TF_ENABLE_ONEDNN_OPTS=onednn)).stdout.split()

    with ThreadPoolExecutor() as pool:
        one, other = pool.map(digests, [1, 5], [0, 1])
    assert one == other
    assert len(set(one)) == 3


def test_bad_shapes_are_errors_and_empty_ones_are_not(installed):
    script = """
        raw, ones = tf.raw_ops, tf.ones
        window = {"strides": [1] * 4, "padding": "VALID"}
        x, w = ones([1, 4, 4, 3]), ones([3, 3, 3, 2])
        back = {"out_backprop": x, **window}
        for action in [
            lambda: ones([2, 3]) @ ones([2, 3]),
            lambda: raw.MatMul(a=ones([3]), b=ones([3, 1])),
            lambda: raw.BatchMatMulV2(x=ones([2, 1, 1]), y=ones([3, 1, 1])),
            lambda: raw.MatMul(a=ones([2**40, 0]), b=ones([0, 2**40])),
            lambda: raw.Einsum(inputs=[x], equation="abcd->e"),
            lambda: raw.Einsum(inputs=[x], equation="...a...->a"),
            lambda: raw.Einsum(inputs=[x], equation="aabc->a"),
            lambda: raw.Einsum(inputs=[x, x], equation="abcd->a"),
            lambda: raw.Conv2D(input=x[0], filter=w, **window),
            lambda: raw.Conv2D(input=x[..., :2], filter=w, **window),
            lambda: raw.Conv2D(input=x[:, :1], filter=w, **window),
            lambda: raw.Conv2D(input=x, filter=w, strides=[1, 0, 1, 1], padding="SAME"),
            lambda: raw.Conv2DBackpropInput(input_sizes=[1, -4, 4, 3], filter=w, **back),
            lambda: raw.Conv2DBackpropFilter(input=x, filter_sizes=w.shape, **back),
            lambda: raw.Sum(input=x, axis=4),
            lambda: raw.Softmax(logits=1.0),
            lambda: raw.Qr(input=[1.0]),
            lambda: tf.maximum(x, w),
            lambda: tf.compat.v1.nn.fused_batch_norm(x, ones([2]), ones([3])),
        ]:
            assert error_of(action).startswith("InvalidArgumentError")
        with tf.GradientTape() as tape:
            empty = x[:0]
            tape.watch([empty, w])
            y = tf.nn.depthwise_conv2d(empty, w[..., :1], [1] * 4, "SAME")
            y = tf.nn.softmax(tf.nn.conv2d(y, w, 2, "SAME"))
        assert not tape.gradient(y, [empty, w])[1].numpy().any()
        with tf.GradientTape() as tape:
            scale = ones([3])
            tape.watch(scale)
            y = tf.compat.v1.nn.fused_batch_norm(empty, scale, ones([3]))[0]
        assert tape.gradient(y, scale).numpy().tolist() == [0, 0, 0]
    """
    run(installed, script, **PORTABLE)


def test_what_is_not_known_to_be_portable_is_an_error(installed):
    script = """
        tf.determinism.enable(seed=1, portable=True)
        status = tf.determinism.status()
        assert (status.portable, status.depends_on) == (True, {})
        x = tf.constant([1.5, 2.5])

        def in_session():
            with tf.Graph().as_default():
                tf.compat.v1.Session().run(tf.math.lgamma([1.5]))

        for action in [
            lambda: tf.math.lgamma(x),
            tf.function(lambda: tf.math.lgamma([1.5, 2.5]) + 1),  # Grappler would fold it.
            in_session,
            lambda: list(tf.data.Dataset.from_tensors(x).map(tf.math.lgamma)),
        ]:
            assert "Lgamma is not known to give the same bits" in error_of(action)
        chain = tf.function(lambda x: tf.exp(tf.atan(-x)) + 1)  # Grappler makes one op of three.
        assert "Atan is not known" in error_of(lambda: chain(x))
        count = lambda: tf.raw_ops.RandomPoissonV2(shape=[1], rate=[3], seed=1)
        assert "RandomPoissonV2 is not known" in error_of(count)
        z = tf.complex(x, x)
        assert "RealDiv is not known" in error_of(lambda: z / z)
        assert "Sum has no portable kernel for complex64" in error_of(lambda: tf.reduce_sum(z))
        compiled = tf.function(lambda x: x * x, experimental_compile=True)
        assert "Turn off jit compilation" in error_of(lambda: compiled(x))
        assert tf.reduce_sum(tf.range(5) ** 2) == 30
    """
    run(installed, script)


def test_a_gpu_is_an_error(installed):
    script = "print(error_of(lambda: tf.ones([2, 2]) @ tf.ones([2, 2])))"
    machine = simulation(tensorflow=installed.release.version)
    assert "would run on a GPU" in run(installed, script, **PORTABLE, **machine)


def test_it_cannot_start_late_or_without_a_patch(installed):
    script = """
        enable = lambda: tf.determinism.enable(portable=True)
        os.environ["TF_DETERMINISM_SKIP"] = "crop-and-resize-grad"
        assert "Unset TF_DETERMINISM_SKIP" in error_of(enable)
        del os.environ["TF_DETERMINISM_SKIP"]
        tf.config.threading.set_intra_op_parallelism_threads(3)
        tf.ones([2]) + 1
        assert "has already run ops" in error_of(enable)
        print(tf.determinism.status())
    """
    status = run(installed, script, TF_ENABLE_ONEDNN_OPTS=0)
    assert all(text in status for text in ["threads: 3", "instruction set: avx", "oneDNN: off"])
