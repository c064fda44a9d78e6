"""Watches every op and function that Python executes, at the one call that they all go through."""

import collections
import itertools
from contextlib import suppress
from typing import Any, Dict, Iterator, List, Sequence

from tensorflow.python.eager import context, core, execute, imperative_grad

from . import datasets, functions, journal, places, values, writes

_BYTES_OF_VARIABLES_A_CALL = 4 << 20
_PATH_INPUTS = {"SaveV2": 0, "MergeV2Checkpoints": 1, "WriteFile": 0}

_runtime = getattr(execute, "pywrap_tfe", None) or execute.pywrap_tensorflow
_execute, _execute_quickly = _runtime.TFE_Py_Execute, _runtime.TFE_Py_FastPathExecute
_differentiate = imperative_grad.imperative_grad

_digests = places.Recent()
_calls_to_skip: Dict[str, int] = {}
_elements: Dict[str, Iterator[int]] = collections.defaultdict(itertools.count)
_depth_of_gradients = 0


def watch() -> None:
    _runtime.TFE_Py_Execute = _watched
    _runtime.TFE_Py_FastPathExecute = _detour
    imperative_grad.imperative_grad = _differentiating


def _detour(*arguments: Any) -> Any:
    """The fast path hides its tensors. Every op has a slower one to fall back on."""
    if journal.is_watching():
        raise core._FallbackException()
    return _execute_quickly(*arguments)


def _differentiating(*arguments: Any, **keywords: Any) -> Any:
    global _depth_of_gradients
    if not (context.executing_eagerly() and journal.is_paced()):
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
    if op in _PATH_INPUTS:
        writes.note(inputs[_PATH_INPUTS[op]]._numpy())
    outputs = _execute(handle, device, name, inputs, attributes, count)
    pairs = list(zip(attributes[::2], attributes[1::2])) if attributes else []
    if "Dataset" in op or "SeedGenerator" in op:
        datasets.note_stage(op, inputs, dict(pairs))
    results = list(outputs or ())
    if op.startswith("ResourceScatter"):
        results = _read(inputs[:1])
    if values.counts(op, (tensor.dtype._type_enum for tensor in results)):
        if op.startswith("IteratorGetNext") and journal.is_paced():  # Here the order counts.
            pairs.append(("element", next(_elements[places.here()])))
        _record(op, "", values.settings(pairs), inputs, results)
    return outputs


def _call(handle: Any, device: str, name: str, inputs: Any, attributes: Any, count: int) -> Any:
    function = functions.named(name)
    is_close = journal.IS_CLOSE and journal.is_paced()
    chosen = function.watched if is_close else name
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
    if is_close:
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
    if line == places.IN_A_LOGGER:
        return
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
