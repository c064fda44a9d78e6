"""Runs ops on request, inside a wheel's environment: worker.py THREADS INTER_OP_THREADS DEVICE."""

import os
import sys
import time

import numpy as np
import tensorflow as tf
import wire

THREADS, INTER_OP_THREADS = map(int, sys.argv[1:3])
DEVICE = sys.argv[3]


def split(arguments):
    tensors = {k: v for k, v in arguments.items() if isinstance(v, np.ndarray)}
    return tensors, {k: v for k, v in arguments.items() if k not in tensors}


def call(op, **arguments):
    with tf.device(DEVICE):
        return getattr(tf.raw_ops, op)(**arguments)


def eager(op, arguments):
    return call(op, **arguments).numpy()


# The graph modes hide the shapes, so that the kernel is the one to check them.
def function(op, arguments):
    tensors, attributes = split(arguments)
    traced = tf.function(
        lambda *values: call(op, **dict(zip(tensors, values)), **attributes),
        input_signature=[tf.TensorSpec(None, value.dtype) for value in tensors.values()],
        autograph=False,
    )
    return traced(*tensors.values()).numpy()


def session(op, arguments):
    tensors, attributes = split(arguments)
    config = tf.compat.v1.ConfigProto(intra_op_parallelism_threads=THREADS)
    with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as running:
        inputs = {name: tf.compat.v1.placeholder(value.dtype) for name, value in tensors.items()}
        feed = {inputs[name]: value for name, value in tensors.items()}
        return running.run(call(op, **inputs, **attributes), feed)


def seconds(op, arguments, repeats):
    tensors, attributes = split(arguments)
    tensors = {name: tf.constant(value) for name, value in tensors.items()}
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        call(op, **tensors, **attributes)
        times.append(time.perf_counter() - started)
    return times


def our_calls(op):
    """None in a stock wheel."""
    loader = sys.modules.get("tensorflow.python._samebits")
    if loader is None:
        return None
    return sum(calls for (name, _), (_, calls) in loader.tallies().items() if name == op)


def use_instruction_set(name):
    return sys.modules["tensorflow.python._samebits"].use_instruction_set(name)


def main():
    tf.config.threading.set_intra_op_parallelism_threads(THREADS)
    tf.config.threading.set_inter_op_parallelism_threads(INTER_OP_THREADS)
    tf.config.set_soft_device_placement(False)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while sys.stdin.buffer.peek():
        name, arguments = wire.receive(sys.stdin.buffer, tf.bfloat16.as_numpy_dtype)
        try:
            wire.send(replies, (None, globals()[name](*arguments)))
        except tf.errors.OpError as error:
            wire.send(replies, (type(error).__name__, error.message))


main()
