"""Runs the gradient tests that TensorFlow ships, and checks that they reached our kernels."""

import tensorflow as tf
from tensorflow.python import _samebits
from tensorflow.python.ops import image_grad_test_base as base


class NearestTest(base.ResizeNearestNeighborOpTestBase):
    pass


class CropTest(base.CropAndResizeOpTestBase):
    pass


def tearDownModule():
    for (op, device), (_, calls) in _samebits.tallies().items():
        assert calls > 0 or device == "GPU", op


tf.test.main()
