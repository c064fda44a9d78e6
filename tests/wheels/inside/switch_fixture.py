"""Prints who answers SwitchFixture, by type, with the switch on, then off, then on.

It does so eagerly and in a session, for good input and then for bad.
"""

import json
import os

import tensorflow as tf
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import config

TYPES = ["float32", "float64", "int8", "uint8", "int16", "uint16", "complex64", "bool"]


def set_switch(on):
    os.environ["TF_DETERMINISTIC_OPS"] = "1"
    if not on:
        del os.environ["TF_DETERMINISTIC_OPS"]
    if hasattr(config, "enable_op_determinism"):
        (config.enable_op_determinism if on else config.disable_op_determinism)()


def eager(name, value):
    x = tf.cast(value, name)
    attributes = ("T", x.dtype.as_datatype_enum)
    return lambda: execute.execute(b"SwitchFixture", 1, [x], attributes, context.context())[0]


def session(name, value):
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(name, [])
        attributes = {"T": x.op.node_def.attr["dtype"]}
        op = graph.create_op("SwitchFixture", [x], [tf.int32], attrs=attributes)
    running = tf.compat.v1.Session(graph=graph)
    return lambda: running.run(op.outputs[0], {x: value})


def answers(action):
    for on in (True, False, True):
        set_switch(on)
        try:
            yield ["stock", "ours"][int(action())]
        except tf.errors.OpError as error:
            yield type(error).__name__


found = [
    {name: list(answers(mode(name, value))) for name in TYPES}
    for value in (0, 1)
    for mode in (eager, session)
]
print(json.dumps(found))
