"""Gradients under XLA, against stock's plain CPU kernels. It runs in the wheel's Python."""

import functools
import inspect
import os
import tempfile
import unittest
import warnings

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # Its pools have other rules for NaN.

import numpy as np
import tensorflow as tf
from tensorflow.python._samebits import contents

IS_NEW = "jit_compile" in inspect.signature(tf.function).parameters
FLAG = {"jit_compile" if IS_NEW else "experimental_compile": True}
LINE = tuple(map(int, tf.__version__.split(".")[:2]))
IS_RECENT = LINE >= (2, 15)
# Old versions of XLA reorder sums on the CPU.
assert_same = functools.partial(np.testing.assert_allclose, rtol=0, atol=0 if IS_RECENT else 2e-6)
RNG = np.random.RandomState(0)


def gradient_of(forward):
    def gradient(x, dy):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = forward(x)
        return tape.gradient(y, x, dy)

    return gradient


def both_ways(forward, x):
    x = tf.constant(x)
    dy = tf.cast(RNG.randn(*forward(x).shape), x.dtype)
    gradient = gradient_of(forward)
    return tf.function(gradient, autograph=False, **FLAG)(x, dy), gradient(x, dy)


def gradient_after_a_mask(forward, x, keep):
    x = tf.boolean_mask(x, keep, axis=1)
    return gradient_of(forward)(x, forward(x))


def pool(ksize, strides, padding):
    return lambda x: (tf.nn.max_pool3d if x.shape.rank == 5 else tf.nn.max_pool2d)(
        x, ksize, strides, padding
    )


class Pools(unittest.TestCase):
    def test_2d_has_the_plain_kernels_bits_with_ties_and_nans(self):
        values = [np.nan, -np.inf, np.inf, -0.0, *range(-3, 4)]
        for _ in range(12):
            ksize, strides = RNG.randint(1, 5, (2, 2)).tolist()
            padding = RNG.choice(["SAME", "VALID"])
            x = RNG.choice(values, (2, *RNG.randint(4, 10, 2), 3)).astype("float32")
            with self.subTest(ksize=ksize, strides=strides, padding=padding):
                compiled, plain = both_ways(pool(ksize, strides, padding), x)
                assert_same(compiled, plain)

    def test_v2_and_channels_first_and_a_window_of_the_whole_image(self):
        x = RNG.randint(0, 9, (2, 40, 50, 3)).astype("float32")
        window = {"ksize": [1, 40, 50, 1], "strides": [1, 1, 1, 1], "padding": "VALID"}
        compiled, plain = both_ways(lambda x: tf.raw_ops.MaxPoolV2(input=x, **window), x)
        assert_same(compiled, plain)

        def planes(x):
            y = tf.nn.max_pool(tf.transpose(x, [0, 3, 1, 2]), 3, 2, "SAME", "NCHW")
            return tf.transpose(y, [0, 2, 3, 1])

        x, dy = tf.constant(x), tf.random.normal([2, 20, 25, 3])
        compiled = tf.function(gradient_of(planes), autograph=False, **FLAG)(x, dy)
        assert_same(compiled, gradient_of(pool(3, 2, "SAME"))(x, dy))

    def test_3d_gives_a_tie_to_the_first_voxel_as_xlas_own_does(self):
        x = RNG.permutation(840).reshape(2, 5, 6, 7, 2).astype("float32")
        compiled, plain = both_ways(pool([2, 3, 2], [1, 2, 2], "SAME"), x)
        np.testing.assert_allclose(compiled, plain, atol=1e-6)
        compiled, _ = both_ways(pool(2, 2, "VALID"), np.ones((1, 2, 2, 2, 1), "float32"))
        self.assertEqual(np.flatnonzero(compiled).tolist(), [0])

    def test_a_loaded_graph_that_holds_the_gradient(self):
        module = tf.Module()
        gradient = gradient_of(pool(3, 2, "SAME"))
        module.step = tf.function(gradient, [tf.TensorSpec([None] * 4)] * 2, autograph=False)
        x, dy = tf.random.normal([2, 7, 7, 3]), tf.random.normal([2, 4, 4, 3])
        with tempfile.TemporaryDirectory() as folder:
            tf.saved_model.save(module, folder)
            loaded = tf.saved_model.load(folder)
        compiled = tf.function(lambda x, dy: loaded.step(x, dy), autograph=False, **FLAG)
        assert_same(compiled(x, dy), gradient(x, dy))

    @unittest.skipUnless(IS_RECENT, "Older versions handle few dynamic shapes.")
    @unittest.skipIf(LINE == (2, 19), "Stock crashes on the pool alone, with determinism off too.")
    def test_an_axis_whose_size_is_known_only_as_a_bound(self):
        x, keep = tf.constant(RNG.randn(2, 8, 8, 3), tf.float32), tf.range(8) < 5
        for window in [(2, 2, "SAME"), (2, 2, "VALID"), (3, 2, "SAME"), (3, 1, "SAME")]:
            masked = functools.partial(gradient_after_a_mask, pool(*window))
            with self.subTest(window):
                compiled = tf.function(masked, autograph=False, **FLAG)
                assert_same(compiled(x, keep), masked(x, keep))

    def test_a_gradient_of_the_wrong_shape_is_refused(self):
        window = {"ksize": [1, 2, 2, 1], "strides": [1, 2, 2, 1], "padding": "VALID"}
        wrong = tf.function(
            lambda x: tf.raw_ops.MaxPoolGrad(orig_input=x, orig_output=x, grad=x, **window),
            autograph=False,
            **FLAG,
        )
        with self.assertRaisesRegex(tf.errors.InvalidArgumentError, "orig_output"):
            wrong(tf.ones([1, 4, 4, 1]))


class Nearest(unittest.TestCase):
    def test_every_mode_up_and_down(self):
        modes = [{}, {"align_corners": True}, {"half_pixel_centers": True}]
        for mode in modes * 3:
            size, samples = RNG.randint(1, 14, (2, 2)).tolist()
            dy = tf.constant(RNG.randn(2, *samples, 3), tf.float32)

            def gradient(dy, size=size, mode=mode):
                return tf.raw_ops.ResizeNearestNeighborGrad(grads=dy, size=size, **mode)

            with self.subTest(size=size, samples=samples, **mode):
                compiled = tf.function(gradient, autograph=False, **FLAG)(dy)
                np.testing.assert_allclose(compiled, gradient(dy), atol=1e-5)

    def test_the_size_may_come_from_outside_what_is_compiled(self):
        def gradient(dy, size):
            return tf.raw_ops.ResizeNearestNeighborGrad(grads=dy, size=size)

        compiled = tf.function(gradient, autograph=False, **FLAG)
        for size in ([2, 3], [4, 1]):
            arguments = tf.ones([1, 8, 6, 1]), tf.constant(size)
            np.testing.assert_array_equal(compiled(*arguments), gradient(*arguments))

    @unittest.skipUnless(IS_RECENT, "Older versions handle few dynamic shapes.")
    def test_a_size_that_is_only_a_bound_is_refused(self):
        masked = functools.partial(
            gradient_after_a_mask, lambda x: tf.image.resize(x, [9, 9], "nearest")
        )
        with self.assertRaisesRegex(tf.errors.InvalidArgumentError, "compile-time constant"):
            tf.function(masked, autograph=False, **FLAG)(tf.ones([1, 8, 8, 1]), tf.range(8) < 5)


@unittest.skipUnless(hasattr(tf.keras, "version"), "Only Keras 3 turns XLA off.")
class Keras3(unittest.TestCase):
    def u_net(self, jit_compile):
        tf.determinism.enable(seed=1)
        layers, image = tf.keras.layers, tf.keras.Input((8, 8, 2))
        fine = layers.Conv2D(3, 3, padding="same", activation="relu")(image)
        coarse = layers.UpSampling2D()(layers.Conv2D(3, 1)(layers.MaxPool2D()(fine)))
        model = tf.keras.Model(image, layers.Conv2D(2, 1)(fine + coarse))
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            model.compile("sgd", "mse", jit_compile=jit_compile)
        self.assertIs(model.jit_compile, jit_compile is True)
        x = np.random.rand(8, 8, 8, 2)
        model.fit(x, x, batch_size=4, verbose=0)
        return np.concatenate([weights.ravel() for weights in model.get_weights()])

    def test_a_u_net_is_compiled_when_asked_and_repeats(self):
        first, second, plain = map(self.u_net, [True, True, "auto"])
        np.testing.assert_array_equal(first, second)
        np.testing.assert_allclose(first, plain, atol=1e-5)


if __name__ == "__main__":
    if "max-pool-grad" in contents.PATCHES:
        os.environ["TF_DETERMINISM_SKIP"] = "max-pool-grad"
    tf.determinism.enable(seed=1)
    unittest.main()
