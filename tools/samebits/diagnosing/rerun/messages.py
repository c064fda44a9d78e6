"""An answer, for a person and for a program."""

import linecache
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from samebits.diagnosing.rerun import events, written
from samebits.diagnosing.rerun.events import Cause
from samebits.diagnosing.rerun.inquiry import Answer
from samebits.diagnosing.rerun.output import NAMES, OutputDifference, printable
from samebits.diagnosing.rerun.remedy import dataset_suspect
from samebits.diagnosing.rerun.sizes import Sizes
from samebits.diagnosing.rerun.sources import Source
from samebits.diagnosing.rerun.verdict import Comparison

Rows = Iterator[tuple[str, str]]

_GRADIENT = "gradient of "
_MOST_LISTED = 10
_KINDS = {
    "race": "A kernel gave different outputs for the same inputs",
    "unseeded-op": "A random op has no seed",
    "loop": "The parallel iterations of a loop draw from one random op in any order",
    "data": "A tf.data pipeline produced different data",
    "python": "Python code passed different values to TensorFlow",
    "function": "A tf.function gave different results for the same inputs",
    "session": "Session.run gave different results for the same feeds",
    "state": "A variable, table or list held different contents",
}
_SOURCES = {
    "random": "Python's random",
    "numpy": "NumPy",
    "hash": "Python's hash randomisation",
    "clock": "A clock decides the result",
}
_STAGES = {"unseeded": "with no seed", "unordered": "in any order", "parallel": "in parallel"}


def headline(answer: Answer) -> Iterator[str]:
    """What is known as soon as the verdict is."""
    verdict, varied, first = answer.verdict, answer.varied, answer.verdict.runs[0]
    if answer.record:
        yield f"The run {'differs from' if verdict.difference else 'matches'} {answer.record}."
    elif varied.failed:
        yield f"The program repeats here, but not with {varied.failed.title}."
    elif verdict.difference:
        yield "The program does not repeat."
    else:
        where = " here, and may not elsewhere" * bool(varied.untried)
        yield f"The program repeats{where}: {len(verdict.runs)} runs gave the same results."
    if verdict.difference:
        yield from ["", *_table(_evidence(verdict.difference))]
    elif not first.notes("started"):
        yield "No Python could be watched, so only its output and files were compared."
    elif not (events.step_count(first) or any(first.lines("unpaced"))):
        yield "No TensorFlow op was seen, so only its draws, output and files were compared."


def details(answer: Answer) -> Iterator[str]:
    yield from _table(_explanation(answer) if answer.verdict.difference else _excused(answer))
    yield from _table(("Same with", one.title) for one in answer.varied.passed)
    yield from _table(("Not varied", why) for why in answer.varied.untried)
    yield from _table(("Held fixed", f"{name}, which you have set") for name in answer.varied.held)
    for name, pair in answer.settings.items():
        then, now = ("not set" if value is None else value for value in pair)
        yield from _table([("Setting", f"{name}: {then} in the record, and {now} here")])


def as_fields(answer: Answer) -> dict[str, object]:
    found, seen, varied = answer.diagnosis, answer.verdict.difference, answer.varied
    cause, sizes = found.cause, found.sizes or Sizes()
    text = _first_text(seen.texts) if seen else None
    return {
        "repeats": answer.repeats,
        "runs": len(answer.verdict.runs),
        "cause": cause
        and {
            "kind": cause.kind,
            "op": cause.event.op,
            "name": cause.event.name,
            "step": cause.step or None,
            "device": _device(cause),
            "line": cause.event.line.removeprefix(_GRADIENT),
            "is_gradient": cause.event.line.startswith(_GRADIENT),
            **asdict(sizes),
        },
        "output": text and asdict(text),
        "array": seen and seen.array and seen.array.stream,
        "excused": [asdict(one) for one in answer.verdict.excused],
        "unseeded": [asdict(source) for source in found.unseeded],
        "vanished": found.vanished,
        "trouble": answer.verdict.trouble or found.trouble,
        "remedy": answer.remedy,
        "varied": {
            "same_with": [one.title for one in varied.passed],
            "differs_with": varied.failed and varied.failed.title,
            "untried": varied.untried,
            "held": varied.held,
        },
        "settings": answer.settings,
    }


def _table(rows: Iterable[tuple[str, str]]) -> Iterator[str]:
    return (f"{label:13}{printable(text)}" for label, text in rows)


def _evidence(seen: Comparison) -> Rows:
    if seen.cause:
        where = f"step {seen.cause.step}" if seen.cause.step else "another thread or process"
        yield "Tensors", f"They first differ in {where}"
    if seen.array:
        yield "File", f"{seen.array.stream} has different contents"
    # A time that differs too would only mislead, and no replay has told it from the rest.
    if (text := _first_text(seen.texts)) and not (seen.cause or seen.array):
        line = f"line {text.number} of " if text.number and text.stream != NAMES else ""
        yield "Output", f"The output first differs at {line}{text.stream}"
        for sign, own in zip("<>", text.lines or (), strict=False):
            yield "", f"{sign} {'(nothing)' if own is None else own}"


def _first_text(texts: Sequence[OutputDifference]) -> OutputDifference | None:
    return next(iter(texts), None)


def _excused(answer: Answer) -> Rows:
    excused = answer.verdict.excused
    for one in excused[:_MOST_LISTED]:
        yield "Excused", f"{one.stream} differs by {one.reason}, first at line {one.number}"
        yield from (
            ("", f"{sign} {line}") for sign, line in zip("<>", one.lines or (), strict=False)
        )
    if more := len(excused[_MOST_LISTED:]):
        yield "", f"And {more} more, which --json lists"
    first, *later = answer.verdict.runs
    for piece in written.only_in(first, later[0])[:_MOST_LISTED] if later else ():
        yield "Not compared", f"{piece.name}, which only the first run wrote"


def _explanation(answer: Answer) -> Rows:
    found, first = answer.diagnosis, answer.verdict.runs[0]
    cause = found.cause
    # Beside a kernel's race, they would only distract.
    sources = found.unseeded[:_MOST_LISTED] if cause is None or cause.is_from_outside else ()
    stage = dataset_suspect(first) if cause and cause.kind == "data" else None
    if cause:
        yield "First cause", _KINDS[cause.kind]
    for source in sources:
        label = "Shared" if source.in_threads else "Clock" if source.name == "clock" else "Unseeded"
        yield label, _source(source)
    if stage:
        yield "Dataset", f"It runs {stage['op']} {_STAGES[stage['fault']]}"
        yield "", _quoted(stage["line"])
    if cause and not (sources and cause.kind == "python"):  # That op only got the values first.
        yield from _op(cause, found.sizes or Sizes())
    if found.vanished:
        yield "Note", "The op is unknown: the difference vanished once each op was watched"
    elif not (sources or stage or answer.varied.failed) and (not cause or cause.is_from_outside):
        yield "Note", "The cause is unknown. No generator, clock or hash seed accounts for it"
        ours, *later = (
            [*filter(os.path.exists, written.created(run))] for run in answer.verdict.runs
        )
        if ours and later and not later[0]:
            yield "", f"Run 1 created {_shown(ours[0])}, which was there for the later runs"
        if not cause:
            yield "", "If that difference does not matter, leave it out with --ignore"
    if trouble := answer.verdict.trouble or found.trouble:
        yield "Note", "A follow-up run failed, so this diagnosis may be incomplete"
        yield from (("", line) for line in trouble.splitlines())
    if answer.remedy:
        yield "Fix", answer.remedy


def _op(cause: Cause, sizes: Sizes) -> Rows:
    event = cause.event
    step = f", in step {cause.step}" if cause.step else ""
    device = f", on {_device(cause)}" if event.device else ""
    yield "Op", f"{event.op}{step}{device}"
    if event.name:
        yield "", event.name
    if event.line:
        label = "Loop at" if cause.kind == "loop" else "Called at"
        label = "Gradient of" if event.line.startswith(_GRADIENT) else label
        yield label, _quoted(event.line.removeprefix(_GRADIENT))
    if sizes.input_shapes:
        yield "Input shapes", ", ".join(str(list(shape)) for shape in sizes.input_shapes[:8])
    if (size := sizes.difference) and sizes.shape is not None:
        text = f"{size.differing} of {size.elements} elements of {list(sizes.shape)}"
        if size.largest is not None and size.magnitude is not None:
            text += f", by up to {size.largest:.2g} in values up to {size.magnitude:.2g}"
        yield "Difference", text


def _device(cause: Cause) -> str:
    return cause.event.device.rpartition("device:")[2]


def _source(source: Source) -> str:
    text = _SOURCES[source.name] + ", in a worker process" * source.in_worker
    text += ", whose seed changes between runs" * source.has_changing_seed
    text += ", with one generator for several threads" * source.in_threads
    return f"{text}, at {_quoted(source.line)}" if source.line else text


def _quoted(line: str) -> str:
    path, _, number = line.rpartition(":")
    code = linecache.getline(path, int(number)).strip()[:120] if number.isdigit() else ""
    return f"{_shown(line)}: {code}" if code else _shown(line)


def _shown(path: str) -> str:
    return path.removeprefix(os.getcwd() + os.sep)
