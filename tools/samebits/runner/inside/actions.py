"""Prepares one thing to run. An action returns its result, and the device that it ran on."""

import runpy
from typing import Any, Callable, Dict, List, Optional, Tuple

import numpy as np
import tensorflow as tf

Action = Callable[[], Tuple[Any, Optional[str]]]
Arguments = Dict[str, Any]


def eager(op: str, arguments: Arguments, device: str) -> Action:
    tensors, attributes = _split(arguments)
    constants = _on_host(tensors)
    return lambda: _placed(_call(op, device, constants, attributes))


# The graph modes hide the values and shapes, so nothing is folded and the kernel checks them.
def function(op: str, arguments: Arguments, device: str) -> Action:
    tensors, attributes = _split(arguments)
    traced = tf.function(
        lambda *values: _call(op, device, dict(zip(tensors, values)), attributes),
        input_signature=[tf.TensorSpec(None, value.dtype) for value in tensors.values()],
        autograph=False,
    )
    constants = _on_host(tensors)
    return lambda: _placed(traced(*constants.values()))


def session(op: str, arguments: Arguments, device: str) -> Action:
    v1 = tf.compat.v1
    tensors, attributes = _split(arguments)
    with tf.Graph().as_default() as graph:
        inputs = {name: v1.placeholder(value.dtype) for name, value in tensors.items()}
        output = _call(op, device, inputs, attributes)
    threads = tf.config.threading.get_intra_op_parallelism_threads()
    running = v1.Session(graph=graph, config=v1.ConfigProto(intra_op_parallelism_threads=threads))
    feed = {inputs[name]: value for name, value in tensors.items()}

    def act() -> Tuple[Any, Optional[str]]:
        metadata = v1.RunMetadata()
        result = running.run(output, feed, v1.RunOptions(output_partition_graphs=True), metadata)
        nodes = (node for part in metadata.partition_graphs for node in part.node)
        return result, next((node.device for node in nodes if node.op == op), "no device")

    return act


def program(path: str, name: str, device: str, only_ops: Optional[List[str]]) -> Action:
    """With `only_ops`, those go on the device and all else on the CPU."""

    def place(op: Any) -> str:
        return device if only_ops is None or op.type in only_ops else "/CPU:0"

    function = runpy.run_path(path)[name]
    return lambda: (function(place), None)


def _split(arguments: Arguments) -> Tuple[Arguments, Arguments]:
    tensors = {name: value for name, value in arguments.items() if isinstance(value, np.ndarray)}
    return tensors, {name: value for name, value in arguments.items() if name not in tensors}


def _on_host(tensors: Arguments) -> Arguments:
    with tf.device("/CPU:0"):
        return {name: tf.constant(value) for name, value in tensors.items()}


def _call(op: str, device: str, tensors: Arguments, attributes: Arguments) -> Any:
    with tf.device(device):
        return getattr(tf.raw_ops, op)(**tensors, **attributes)


def _placed(tensor: Any) -> Tuple[Any, Optional[str]]:
    return tensor, tensor.backing_device
