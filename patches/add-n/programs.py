"""Which input lends AddN its buffer is a race between other ops. Here it is chosen."""

from typing import Any, Callable

import numpy as np
import tensorflow as tf


def reused_buffers(place: Callable[[Any], str]) -> Any:
    addends = np.random.RandomState(0).randn(4, 1000).astype("float32")

    def total(lender: int) -> Any:
        def add(tensors: Any, ones: Any) -> Any:
            own = [tensor * one for tensor, one in zip(tensors, ones)]
            with tf.compat.v1.get_default_graph().device(place):
                first = tf.add_n(own)
                # The others are needed later, so their buffers are not free.
                return first, tf.add_n([first, *own[:lender], *own[lender + 1 :]])

        with tf.device("/CPU:0"):
            ones = [tf.constant(1.0) for _ in addends]
            outputs = tf.function(add, autograph=False)(list(map(tf.constant, addends)), ones)
        return outputs[0].numpy()

    sums = np.stack([total(lender) for lender in range(len(addends))])
    assert (sums == sum(addends)).all(), "the order depends on which buffer is reused"
    return sums
