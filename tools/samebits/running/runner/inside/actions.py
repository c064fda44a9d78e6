"""Prepares one thing to run. An action returns its result, and the device that it ran on."""

import inspect
import runpy
import uuid
from typing import Any, Callable, Dict, List, Optional, Tuple, Union

import numpy as np
import tensorflow as tf

Action = Callable[[], Tuple[Any, Optional[str]]]
Arguments = Dict[str, Any]


def eager(op: str, arguments: Arguments, device: str, output: int = 0) -> Action:
    call = _Call(op, arguments, device, output)
    if call.needs_graph:
        return function(op, arguments, device, output)
    constants = call.constants()
    return lambda: _placed(call(*constants))


# The graph modes hide the values and shapes, so nothing is folded and the kernel checks them.
def function(op: str, arguments: Arguments, device: str, output: int = 0) -> Action:
    call = _Call(op, arguments, device, output)
    signature = [tf.TensorSpec(None, array.dtype) for array in call.arrays]
    traced = tf.function(lambda *tensors: call(*tensors), signature, autograph=False)
    constants = call.constants()
    return lambda: _placed(traced(*constants))


def compiled(op: str, arguments: Arguments, device: str, output: int = 0) -> Action:
    call = _Call(op, arguments, device, output)
    is_new = "jit_compile" in inspect.signature(tf.function).parameters
    flag = {"jit_compile" if is_new else "experimental_compile": True}
    traced = tf.function(lambda *tensors: call(*tensors), autograph=False, **flag)
    constants = call.constants()
    return lambda: _placed(traced(*constants))


def session(op: str, arguments: Arguments, device: str, output: int = 0) -> Action:
    v1 = tf.compat.v1
    call = _Call(op, arguments, device, output)
    with tf.Graph().as_default() as graph:
        feed = {v1.placeholder(array.dtype).name: array for array in call.arrays}
        fetch = call(*map(graph.get_tensor_by_name, feed))
    threads = tf.config.threading.get_intra_op_parallelism_threads()
    running = v1.Session(graph=graph, config=v1.ConfigProto(intra_op_parallelism_threads=threads))

    def act() -> Tuple[Any, Optional[str]]:
        metadata = v1.RunMetadata()
        result = running.run(fetch, feed, v1.RunOptions(output_partition_graphs=True), metadata)
        nodes = (node for part in metadata.partition_graphs for node in part.node)
        names = (op, f"_MklNative{op}")  # oneDNN renames the ops that it has.
        return result, next((node.device for node in nodes if node.op in names), "no device")

    return act


def chain(op: str, arguments: Arguments, device: str, length: int) -> Action:
    """The call, so many times in a row in one graph, which leaves Python's time out."""
    call = _Call(op, arguments, device, slice(None))
    constants = call.constants()
    if length == 1 and not call.needs_graph:
        return lambda: (call(*constants), None)

    def calls(*tensors: Any) -> Any:
        results: Any = []
        for _ in range(length):
            with tf.control_dependencies(tf.nest.flatten(results)[:1]):
                results = call(*tensors)
        return results

    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    traced = tf.function(calls, autograph=False).get_concrete_function(*constants)
    return lambda: (traced(*constants), None)


def program(path: str, name: str, device: str, only_ops: Optional[List[str]]) -> Action:
    """With `only_ops`, those go on the device and all else on the CPU."""

    def place(op: Any) -> str:
        return device if only_ops is None or op.type in only_ops else "/CPU:0"

    function = runpy.run_path(path)[name]
    return lambda: (function(place), None)


def step(path: str, name: str) -> Action:
    """That function of that file makes what to call."""
    made = runpy.run_path(path)[name]()
    return lambda: (made(), None)


class _Call:
    """One raw op. Its arrays, alone or in lists, are its tensors, and the rest its attributes."""

    def __init__(
        self, op: str, arguments: Arguments, device: str, output: Union[int, slice]
    ) -> None:
        made = {name: _made(**own) for name, own in arguments.items() if isinstance(own, dict)}
        arguments = {**arguments, **made}
        self.op, self.arguments, self.device, self.output = op, arguments, device, output
        self.inputs = {
            name: value
            for name, value in arguments.items()
            if any(isinstance(part, np.ndarray) for part in tf.nest.flatten(value))
        }
        self.arrays = tf.nest.flatten(self.inputs)
        self.needs_graph = "ref" in arguments and not op.startswith("Resource")

    def constants(self) -> List[Any]:
        with tf.device("/CPU:0"):
            return [tf.constant(array) for array in self.arrays]

    def __call__(self, *tensors: Any) -> Any:
        arguments = {**self.arguments, **tf.nest.pack_sequence_as(self.inputs, tensors)}
        raw_op = getattr(tf.raw_ops, self.op)
        with tf.device(self.device):
            if self.needs_graph:
                return _updated_reference(raw_op, **arguments)
            for name in {"resource", "ref"} & arguments.keys():
                return _updated_resource(raw_op, name, arguments)
            return tf.nest.flatten(raw_op(**arguments))[self.output]


def _made(op: str, **arguments: Any) -> Any:
    """An input that no array can stand for."""
    with tf.device("/CPU:0"):
        return getattr(tf.raw_ops, op)(**arguments)


def _updated_resource(raw_op: Any, name: str, arguments: Arguments) -> Any:
    """What a variable that held that argument holds after the op."""
    value, dtype = arguments[name], arguments[name].dtype
    handle = tf.raw_ops.VarHandleOp(dtype=dtype, shape=None, shared_name=f"case-{dtype.name}")
    with tf.control_dependencies([tf.raw_ops.AssignVariableOp(resource=handle, value=value)]):
        update = raw_op(**{**arguments, name: handle})
    with tf.control_dependencies([update]):
        return tf.raw_ops.ReadVariableOp(resource=handle, dtype=dtype)


def _updated_reference(raw_op: Any, ref: Any, **arguments: Any) -> Any:
    name = uuid.uuid4().hex  # A call that raises leaves its variable behind.
    variable = tf.raw_ops.TemporaryVariable(shape=[], dtype=ref.dtype, var_name=name)
    filled = tf.raw_ops.Assign(ref=variable, value=ref, validate_shape=False)
    updated = raw_op(ref=filled, **arguments)
    return tf.raw_ops.DestroyTemporaryVariable(ref=updated, var_name=name)


def _placed(tensor: Any) -> Tuple[Any, Optional[str]]:
    return tensor, tensor.backing_device
