"""Runs the gradient tests that TensorFlow ships, and checks that they reached our kernels."""

import tensorflow as tf
from tensorflow.python import _samebits
from tensorflow.python.ops import image_grad_test_base as base


class NearestTest(base.ResizeNearestNeighborOpTestBase):
    pass


class CropTest(base.CropAndResizeOpTestBase):
    pass


def tearDownModule():
    tallies = _samebits.tallies()
    for op in ("ResizeNearestNeighborGrad", "CropAndResizeGradImage", "CropAndResizeGradBoxes"):
        _, calls = tallies[op, "CPU"]
        assert calls > 0, op


tf.test.main()
