"""outcomes.py CALLS RESULTS: runs each call in a process of its own, since stock may crash."""

import os
import pickle
import signal
import sys

import actions
import numpy as np
import tensorflow as tf
import wire

SECONDS = 20


def outcome(op, arguments):
    """The error's name, or else every output."""
    signal.alarm(SECONDS)
    try:
        call = actions._Call(op, arguments, "/CPU:0", slice(None))
        if call.needs_graph:  # A new session has threads of its own.
            return [actions.session(op, arguments, "/CPU:0")()[0]]
        return [np.asarray(output) for output in tf.nest.flatten(call(*call.constants()))]
    except tf.errors.OpError as error:
        return type(error).__name__


def apart(op, arguments):
    reader, writer = os.pipe()
    if os.fork() == 0:
        try:
            wire.send(os.fdopen(writer, "wb"), outcome(op, arguments))
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        try:
            return wire.receive(pipe, None)
        except (EOFError, pickle.UnpicklingError):
            return "crashed"
        finally:
            os.wait()


# Threads do not survive a fork. With these settings, an eager op needs none.
tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.threading.set_inter_op_parallelism_threads(1)
tf.add(1.0, 1.0)
with open(sys.argv[1], "rb") as calls, open(sys.argv[2], "wb") as results:
    wire.send(results, [apart(*call) for call in wire.receive(calls, None)])
