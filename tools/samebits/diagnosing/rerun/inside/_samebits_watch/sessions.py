"""Watches v1 sessions. Each run is a step."""

import collections
import weakref
from contextlib import suppress
from typing import Any, Dict, Iterator, List, Mapping, Optional, Sequence, Set

import numpy as np
from tensorflow.python.client import session
from tensorflow.python.framework import errors

from . import journal, places, probes, values, writes

_OP = "Session.run"
_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
_WRITERS = ("Assign", "Apply", "Scatter", "SparseApply", "Resource")
_BRANCHING = ("Switch", "RefSwitch", "Merge", "RefMerge")

_run = session.BaseSession._run
_calls: "weakref.WeakKeyDictionary[Any, Any]" = weakref.WeakKeyDictionary()


def watch() -> None:
    call = session.BaseSession._Callable.__call__

    def calling(self: Any, *feeds: Any, **options: Any) -> Any:
        results = call(self, *feeds, **options)
        if journal.is_watching():
            _record(feeds, [], {f"fetch {n}": result for n, result in enumerate(results)})
        return results

    session.BaseSession._run, session.BaseSession._Callable.__call__ = _running, calling


def _running(self: Any, handle: Any, fetches: Any, feeds: Any, *rest: Any) -> Any:
    fed = list((feeds or {}).values())
    for value in fed:
        if isinstance(value, str):  # As a Saver's path is.
            writes.note(value)
    if not journal.is_watching() or places.here() == places.IN_A_LOGGER:
        return _run(self, handle, fetches, feeds, *rest)
    names = [str(getattr(fetch, "name", fetch)) for fetch in _flat(fetches)]
    calls = _calls.setdefault(self, collections.Counter())
    calls[tuple(names)] += 1
    # Variables keep a difference, so they are read ever more seldom.
    is_close = journal.IS_CLOSE and journal.is_paced()
    looks = handle is None and (is_close or bin(calls[tuple(names)]).count("1") == 1)
    needed = _needed(self.graph, names, feeds or {}) if looks else []
    probed = [one for op in needed if is_close for one in op.outputs if _is_fetchable(one)]
    seen = _variables(self, needed if is_close else [])
    for key, value in feeds.items() if is_close and feeds else ():
        seen[str(getattr(key, "name", key))] = value
    if probed:
        results, more = _run(self, handle, (fetches, probed), feeds, *rest)
        seen.update(zip((tensor.name for tensor in probed), more))
    else:
        results = _run(self, handle, fetches, feeds, *rest)
    after = _variables(self, [op for op in needed if _written_by(op)], are_written=True)
    flat = list(_flat(results))
    if len(names) != len(flat):  # A sparse fetch has several.
        names = [f"fetch {number}" for number in range(len(flat))]
    inner = _events(needed, seen, after) if is_close else []
    _record(fed, inner, {**dict(zip(names, flat)), **after})
    return results


def _flat(structure: Any) -> Iterator[Any]:
    """Without what a monitored session's hooks ask for, which they read in a race with the step."""
    if isinstance(structure, Mapping):
        for key, part in structure.items():
            yield from () if hasattr(key, "before_run") else _flat(part)
    elif isinstance(structure, (list, tuple)):
        for part in structure:
            yield from _flat(part)
    else:
        yield structure


def _needed(graph: Any, fetches: Sequence[str], feeds: Any) -> List[Any]:
    """The ops that a run executes, in the order in which they were made."""
    fed = {str(getattr(key, "name", key)) for key in feeds}
    pending: List[Any] = []
    found: Set[Any] = set()
    for name in set(fetches) - fed:
        with suppress(KeyError, ValueError):
            pending.append(graph.get_operation_by_name(name.partition(":")[0]))
    while pending:
        op = pending.pop()
        if op not in found:
            found.add(op)
            pending += [tensor.op for tensor in op.inputs if tensor.name not in fed]
            pending += [one for one in op.control_inputs if f"{one.name}:0" not in fed]
    return sorted(found, key=lambda op: op._id)


def _variable_of(tensor: Any) -> Optional[Any]:
    """The op of the variable that it is, or reads. Another op may change it in place."""
    op = tensor.op
    while op.type in ("Identity", "RefIdentity", "ReadVariableOp") and not op.control_inputs:
        op = op.inputs[0].op
    return op if op.type in _VARIABLES else None


def _written_by(op: Any) -> Optional[Any]:
    is_writer = op.type.startswith(_WRITERS) and "Gather" not in op.type and len(op.inputs) > 0
    return op.inputs[0].op if is_writer and op.inputs[0].op.type in _VARIABLES else None


def _is_fetchable(tensor: Any) -> bool:
    op, dtype = tensor.op, tensor.dtype
    is_plain = op._control_flow_context is None and op.type not in _BRANCHING
    is_value = not dtype._is_ref_dtype and _variable_of(tensor) is None
    is_numeric = dtype.is_floating or dtype.is_integer or dtype.is_complex or dtype.is_bool
    return bool(is_plain and is_value and is_numeric and op.graph.is_fetchable(op))


def _variables(self: Any, needed: Sequence[Any], are_written: bool = False) -> Dict[str, Any]:
    """By name. No op is added to read them, since that would move the seeds of later ops."""
    readers = {}
    for op in filter(None, map(_written_by, needed)) if are_written else needed:
        if op.type == "VarHandleOp":
            for reader in sorted(op.outputs[0].consumers(), key=lambda one: -one._id):
                is_plain = not reader.control_inputs and reader._control_flow_context is None
                if reader.type == "ReadVariableOp" and is_plain:
                    readers[op.name] = reader.outputs[0]
        elif op.type in _VARIABLES:
            readers[op.name] = op.outputs[0]
    with suppress(errors.OpError, ValueError):  # One has no value yet.
        found = _run(self, None, readers, None, None, None) if readers else {}
        return {name: np.array(value) for name, value in found.items()}
    return {}


def _events(needed: Sequence[Any], seen: Dict[str, Any], after: Dict[str, Any]) -> List[Any]:
    digests = {name: values.digest(value) for name, value in seen.items()}

    def keys(tensors: Sequence[Any]) -> Iterator[str]:
        return ((_variable_of(tensor) or tensor).name for tensor in tensors)

    events = []
    for op in needed:
        variable = _written_by(op)
        outputs = [seen[tensor.name] for tensor in op.outputs if tensor.name in seen]
        outputs += [after[variable.name]] if variable and variable.name in after else []
        if outputs and op.type not in probes.ONLY_PASS_ON and not values.is_ignored(op.type):
            line = places.by_graph.get(op.graph, {}).get(op.name, ("", ""))[1]
            given = [digests.get(key, values.OPAQUE) for key in keys(op.inputs)]
            own = [values.digest(output) for output in outputs]
            if values.is_in_focus(op.type, line):
                values.keep(given + own, [*map(seen.get, keys(op.inputs)), *outputs])
            device = probes.placed(op.type, op.device)
            events.append(
                [op.type, op.name, line, device, probes.settings(op.node_def), given, own]
            )
    return events


def _record(feeds: Sequence[Any], inner: List[Any], results: Dict[str, Any]) -> None:
    line = places.here()
    fed = [values.digest(feed) for feed in feeds]
    events = [["Session feed", "", line, "", "", fed, []], *inner]
    for name, result in results.items():
        if np.asarray(result).dtype.kind not in "OSU":
            own = [values.digest(result)]
            events.append([_OP, name, line, "", "", [values.OPAQUE], own])
            if values.is_in_focus(_OP, line):
                values.keep(own, [result])
    if values.is_in_focus("Session feed", line):
        values.keep(fed, feeds)
    journal.write(events)
    journal.end_step()
