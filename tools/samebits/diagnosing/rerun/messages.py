"""A diagnosis, for a person and for a program."""

import linecache
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from samebits.diagnosing.rerun import events
from samebits.diagnosing.rerun.diagnosis import Diagnosis
from samebits.diagnosing.rerun.events import Cause
from samebits.diagnosing.rerun.remedy import dataset_suspect
from samebits.diagnosing.rerun.sources import Source

_GRADIENT = "gradient of "
_KINDS = {
    "race": "A kernel gave different outputs for the same inputs",
    "unseeded-op": "A random op has no seed",
    "data": "A tf.data pipeline produced different data",
    "python": "Python code passed different values to TensorFlow",
    "function": "A tf.function gave different results for the same inputs",
    "session": "Session.run gave different results for the same feeds",
    "state": "A variable, table or list held different contents",
}
_SOURCES = {"random": "Python's random", "numpy": "NumPy", "hash": "Python's hash randomisation"}


def as_lines(found: Diagnosis, remedy: str | None) -> Iterator[str]:
    count = len(found.runs)
    if found.repeats:
        steps = events.step_count(found.runs[0])
        what = "the output and every TensorFlow result were" if steps else "the output was"
        yield f"The program repeats: {what} the same in {count} runs."
        if not steps:
            yield "No TensorFlow op was seen, so only what the program prints was compared."
    else:
        yield "The program does not repeat."
        yield ""
    rows = list(_cause(found, found.cause)) if found.cause else []
    if found.output:
        ours, theirs = (line or "(end of output)" for line in found.output.lines)
        where = f"line {found.output.number} of {found.output.stream}"
        rows += [("Output", f"The output first differs at {where}")]
        rows += [("", f"< {ours}"), ("", f"> {theirs}")]
    # Beside a kernel's race, they would only distract.
    if found.cause is None or found.cause.kind not in ("race", "unseeded-op"):
        rows += [("Unseeded", _source(source)) for source in found.unseeded]
    if found.vanished:
        rows += [("Note", "The op is unknown: the difference vanished once each op was watched")]
        rows += [("", "Fusion or buffer reuse is the likely cause, as in AddN")]
    if found.trouble:
        rows += [("Note", "A follow-up run failed, so this diagnosis may be incomplete")]
        rows += [("", line) for line in found.trouble.splitlines()]
    rows += [("Fix", remedy)] if remedy else []
    yield from (f"{label:13}{text}" for label, text in rows)


def as_fields(found: Diagnosis, remedy: str | None) -> dict[str, object]:
    cause = found.cause
    return {
        "repeats": found.repeats,
        "runs": len(found.runs),
        "cause": cause
        and {
            "kind": cause.kind,
            "op": cause.event.op,
            "name": cause.event.name,
            "step": cause.step,
            "device": _device(cause),
            "line": cause.event.line.removeprefix(_GRADIENT),
            "is_gradient": cause.event.line.startswith(_GRADIENT),
            "input_shapes": found.input_shapes,
            "shape": found.shape,
            "difference": found.size and asdict(found.size),
        },
        "output": found.output and asdict(found.output),
        "unseeded": [asdict(source) for source in found.unseeded],
        "vanished": found.vanished,
        "trouble": found.trouble,
        "remedy": remedy,
    }


def _cause(found: Diagnosis, cause: Cause) -> Iterator[tuple[str, str]]:
    event = cause.event
    yield "First cause", _KINDS[cause.kind]
    device = f", on {_device(cause)}" if event.device else ""
    yield "Op", f"{event.op}, in step {cause.step}{device}"
    if event.name:
        yield "", event.name
    if event.line:
        is_gradient = event.line.startswith(_GRADIENT)
        yield (
            "Gradient of" if is_gradient else "Called at",
            _quoted(event.line.removeprefix(_GRADIENT)),
        )
    if found.input_shapes:
        yield "Input shapes", ", ".join(map(_shape, found.input_shapes[:8]))
    if (size := found.size) and found.shape is not None:
        text = f"{size.differing} of {size.elements} elements of {_shape(found.shape)}"
        if size.largest is not None and size.magnitude is not None:
            text += f", by up to {size.largest:.2g} in values up to {size.magnitude:.2g}"
        yield "Difference", text
    if cause.kind == "data" and (suspect := dataset_suspect(found)):
        how = "in parallel" if suspect["seeded"] else "with no seed"
        yield "Dataset", f"It runs {suspect['op']} {how}"
        yield "", _quoted(suspect["line"])


def _device(cause: Cause) -> str:
    return cause.event.device.rpartition("device:")[2]


def _source(source: Source) -> str:
    text = _SOURCES[source.name] + ", in a worker process" * source.in_worker
    text += ", whose seed changes between runs" * source.has_changing_seed
    return f"{text}, at {_quoted(source.line)}" if source.line else text


def _quoted(line: str) -> str:
    path, _, number = line.rpartition(":")
    code = linecache.getline(path, int(number or 0)).strip()[:120]
    shown = line.removeprefix(os.getcwd() + os.sep)
    return f"{shown}: {code}" if code else shown


def _shape(shape: Sequence[int]) -> str:
    return str(list(shape))
