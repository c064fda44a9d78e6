"""Watches every op and function that Python executes, at the one call that they all go through."""

import os
from contextlib import suppress
from typing import Any, Dict, List, Sequence

import tensorflow as tf
from tensorflow.python.eager import context, core, execute, imperative_grad
from tensorflow.python.framework import config

from . import functions, journal, places, values

_BYTES_OF_VARIABLES_A_CALL = 4 << 20

_runtime = getattr(execute, "pywrap_tfe", None) or execute.pywrap_tensorflow
_execute, _execute_quickly = _runtime.TFE_Py_Execute, _runtime.TFE_Py_FastPathExecute
_differentiate = imperative_grad.imperative_grad

_digests = places.Recent()
_calls_to_skip: Dict[str, int] = {}
_depth_of_gradients = 0


def watch() -> None:
    _runtime.TFE_Py_Execute = _watched
    _runtime.TFE_Py_FastPathExecute = _detour
    imperative_grad.imperative_grad = _differentiating
    journal.before_exit.append(_describe)
    if journal.IS_CLOSE:
        functions.record_lines()


def _describe() -> None:
    is_on = os.environ.get("TF_DETERMINISTIC_OPS", "").lower() in ("1", "true")
    is_on = is_on or getattr(config, "is_op_determinism_enabled", bool)()
    try:
        ours = tf.determinism.status()
    except (AttributeError, RuntimeError):  # There is none, or it is for another TensorFlow.
        ours = None
    patches = {"active": ours.patches, "skipped": ours.skipped} if ours else {}
    journal.note("tensorflow", version=tf.__version__, is_on=is_on, is_ours=bool(ours), **patches)


def _detour(*arguments: Any) -> Any:
    """The fast path hides its tensors. Every op has a slower one to fall back on."""
    if journal.is_watching():
        raise core._FallbackException()
    return _execute_quickly(*arguments)


def _differentiating(*arguments: Any, **keywords: Any) -> Any:
    global _depth_of_gradients
    if not (context.executing_eagerly() and journal.is_watching()):
        return _differentiate(*arguments, **keywords)
    _depth_of_gradients += 1
    try:
        gradients = _differentiate(*arguments, **keywords)
    finally:
        _depth_of_gradients -= 1
    if not _depth_of_gradients:
        journal.end_step()
    return gradients


def _watched(handle: Any, device: str, name: Any, inputs: Any, attributes: Any, count: int) -> Any:
    if not journal.is_watching():
        return _execute(handle, device, name, inputs, attributes, count)
    op = name.decode() if isinstance(name, bytes) else name
    if op.startswith("__"):
        return _call(handle, device, op, inputs, attributes, count)
    outputs = _execute(handle, device, name, inputs, attributes, count)
    pairs = list(zip(attributes[::2], attributes[1::2])) if attributes else []
    if "Dataset" in op:
        functions.note_randomness(op, dict(pairs), places.here())
    results = list(outputs or ())
    if op.startswith("ResourceScatter"):
        results = _read(inputs[:1])
    if values.counts(op, (tensor.dtype._type_enum for tensor in results)):
        _record(op, "", values.settings(pairs), inputs, results)
    return outputs


def _call(handle: Any, device: str, name: str, inputs: Any, attributes: Any, count: int) -> Any:
    function = functions.named(name)
    chosen = function.watched if journal.IS_CLOSE else name
    outputs = _execute(handle, device, chosen, inputs, attributes, count)
    # Variables keep a difference, so large ones need not be looked at after every call.
    variables = []
    _calls_to_skip[name] = _calls_to_skip.get(name, 0) - 1
    if _calls_to_skip[name] < 0:
        variables = _read(inputs)
        size = sum(value._num_elements() * value.dtype.size for value in variables)
        _calls_to_skip[name] = size // _BYTES_OF_VARIABLES_A_CALL
    results = [tensor for tensor in outputs or () if tensor.dtype._type_enum != values.STRING]
    if results or variables:
        _record(function.kind, function.title, "", inputs, results + variables)
    if journal.IS_CLOSE:
        functions.collect(device)
    if function.is_step and not _depth_of_gradients:
        journal.end_step()
    return outputs


def _read(tensors: Sequence[Any]) -> List[Any]:
    """The values of those that are variables' handles."""
    found = []
    for tensor in tensors:
        if tensor.dtype._type_enum == values.RESOURCE:
            with suppress(AttributeError, IndexError, core._NotOkStatusException):
                dtype = tensor._handle_data.shape_and_type[0].dtype
                if dtype not in (values.STRING, values.VARIANT):
                    handle = context.context()._handle
                    found += _execute(handle, "", b"ReadVariableOp", [tensor], ("dtype", dtype), 1)
    return found


def _record(op: str, name: str, settings: str, inputs: Any, outputs: Sequence[Any]) -> None:
    line = places.here()
    tensors = [*inputs, *outputs]
    places.remember(op, tensors, line)
    digests = list(map(_digest, tensors))
    if values.is_in_focus(op, line):
        values.keep(digests, [own and tensor._numpy() for own, tensor in zip(digests, tensors)])
    device = next((tensor.device for tensor in outputs or inputs), "")
    split = len(inputs)
    journal.write([[op, name, line, device, settings, digests[:split], digests[split:]]])


def _digest(tensor: Any) -> str:
    if tensor.dtype._type_enum in (values.RESOURCE, values.VARIANT):
        return values.OPAQUE
    own = _digests.get(tensor._id) or values.digest(tensor._numpy())
    _digests.put(tensor._id, own)
    return own
