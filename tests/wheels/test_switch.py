"""The switch is TensorFlow's own, and nothing fails silently."""

import textwrap

import pytest

from tests.support import NEWEST
from tests.wheels import calls
from tests.wheels.harness import INSIDE, check, variables

PRELUDE = """
import os
import tensorflow as tf
from tensorflow.python import _samebits

def op():
    return tf.raw_ops.ResizeNearestNeighborGrad(grads=tf.ones([1, 4, 4, 1]), size=[2, 2])

def in_session():
    with tf.Graph().as_default():
        tf.compat.v1.Session().run(op())

def ours_ran(action=op):
    count = lambda: _samebits.tallies()["ResizeNearestNeighborGrad", "CPU"][1]
    before = count()
    action()
    return count() > before

def refused(action):
    try:
        action()
    except RuntimeError as error:
        return "did not load" in str(error) and "libsamebits.so" in str(error)
"""

# A library that cannot be loaded, as after a damaged install.
BROKEN = """
import ctypes
real = ctypes.CDLL
class Damaged(real):
    def __init__(self, name, *more, **options):
        super().__init__(name + ".gone" if "libsamebits" in str(name) else name, *more, **options)
ctypes.CDLL = Damaged
"""


def run(installed, script, before="", **settings):
    return installed.run(before + PRELUDE + textwrap.dedent(script), **settings)


def test_with_the_switch_off_it_is_stock(installed, stock):
    with installed.worker(1) as worker:
        for op in (calls.BILINEAR, calls.NEAREST, calls.CROP_IMAGE, calls.CROP_BOXES):
            # Stock sums half in half, so ours would give other bits.
            call = calls.make(op, "float16")
            for mode in ("eager", "function", "session"):
                calls.assert_same_bits(worker.run(call, mode), stock.run(call))
            assert worker.our_calls(op) == 0


@pytest.mark.parametrize(("value", "on"), [("1", True), ("True", True), ("false", False)])
def test_the_variable_may_be_set_after_the_import(installed, value, on):
    run(installed, f"os.environ['TF_DETERMINISTIC_OPS'] = {value!r}; assert ours_ran() == {on}")


@pytest.mark.slow
def test_the_call_works_at_any_time_even_on_a_traced_function(install):
    script = """
        from tensorflow.python.framework import config
        feed = tf.ones([1, 4, 4, 1])
        traced = tf.function(lambda x: tf.raw_ops.ResizeNearestNeighborGrad(grads=x, size=[2, 2]))
        assert not ours_ran() and not ours_ran(lambda: traced(feed))
        tf.config.experimental.enable_op_determinism()
        assert ours_ran() and ours_ran(lambda: traced(feed))
        config.disable_op_determinism()
        assert not ours_ran() and not ours_ran(lambda: traced(feed))
    """
    run(install(NEWEST), script)


def test_a_failed_load_is_stock_with_the_switch_off(installed):
    script = """
        assert op().numpy().sum() == 16
        in_session()
        if hasattr(tf.config.experimental, "enable_op_determinism"):
            assert refused(tf.config.experimental.enable_op_determinism)
    """
    run(installed, script, before=BROKEN)


def test_a_failed_load_raises_with_the_switch_on(installed):
    script = """
        os.environ["TF_DETERMINISTIC_OPS"] = "1"
        assert refused(in_session) and refused(op) and refused(op)
    """
    run(installed, script, before=BROKEN)


@pytest.mark.parametrize(
    ("script", "settings", "warnings"),
    [
        ("op(); in_session()", {}, []),
        ("op(); op()", {"TF_XLA_FLAGS": "--tf_xla_auto_jit=2"}, ["XLA"]),
        ("tf.config.optimizer.set_jit(True); op()", {}, ["XLA"]),
        ("tf.function(op, experimental_compile=True).get_concrete_function()", {}, ["XLA"]),
        ("op(); in_session()", {"TF_ENABLE_ONEDNN_OPTS": 1}, []),
        ("op()", {"TF_XLA_FLAGS": "--tf_xla_auto_jit=2", "TF_DETERMINISTIC_OPS": 0}, []),
    ],
)
def test_what_can_bypass_a_kernel_gets_one_warning(installed, script, settings, warnings):
    stderr = run(installed, script, **{"TF_DETERMINISTIC_OPS": 1} | settings).stderr
    lines = [line for line in stderr.splitlines() if "deterministic kernels" in line]
    assert [line.split(":")[-1].split()[0] for line in lines] == warnings


@pytest.mark.slow
def test_upstreams_own_gradient_tests_pass(install):
    command = [install(NEWEST).python, INSIDE / "upstream_tests.py"]
    result = check(command, env=variables(TF_DETERMINISTIC_OPS=1))
    assert "[       OK ] CropTest.testGradRandomBoxes" in result.stderr
    assert "[       OK ] NearestTest.testGradFromResizeToLargerInBothDims" in result.stderr
