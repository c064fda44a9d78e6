"""A run's digests in one file, to compare with on another machine or another day."""

import hashlib
import itertools
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import PositiveInt, TypeAdapter, ValidationError

from samebits.base import documents, files, processor, progress
from samebits.base.documents import Document
from samebits.base.errors import InputError
from samebits.diagnosing.rerun import events, output, sources, written
from samebits.diagnosing.rerun.diagnosis import Diagnosis
from samebits.diagnosing.rerun.output import OutputDifference
from samebits.diagnosing.rerun.program import Program, Watch
from samebits.diagnosing.rerun.runs import Run
from samebits.diagnosing.rerun.verdict import Comparison, Verdict

_CLOSE_STEPS = 20
_MOST_BYTES = 1 << 34
_HEADER = "record.json"
_JOURNALS = ("events", "unpaced", "draws")
_MEMBER = re.compile(
    rf"{_HEADER}|pieces|{'|'.join(_JOURNALS)}|close/events|(readings|lines)-[\d.]+"
)
_HERE = "<here>/"  # Stands for the working folder.
_ANY_LINE = b"-\n"
_VARIABLES = re.compile(
    r"TF_(\w*DETERMINIS\w+|CUDNN_\w+|ENABLE_ONEDNN_OPTS|NUM_\w+_THREADS|XLA_FLAGS|USE_LEGACY_KERAS)"
    r"|XLA_FLAGS|\w+_NUM_THREADS|\w+_MAX_CPU_ISA|NVIDIA_TF32_OVERRIDE|PYTHONHASHSEED"
)
_TITLES = {
    "version": "TensorFlow",
    "python": "Python",
    "numpy": "NumPy",
    "threads": "Threads",
    "gpus": "GPUs",
    "is_on": "Determinism",
    "is_portable": "Portable mode",
    "active": "Patches",
}
_Ops = list[tuple[str, str, str, str, str, list[str], list[str]]]
_ROWS: dict[str, TypeAdapter[object]] = {
    "events": TypeAdapter(tuple[PositiveInt, _Ops]),
    "pieces": TypeAdapter(tuple[str, str, str]),
}


class _Header(Document):
    steps: PositiveInt | None
    settings: dict[str, str]


@dataclass(frozen=True)
class Record:
    steps: int | None
    settings: dict[str, str]
    light: Run
    close: Run


@dataclass(frozen=True)
class Against:
    run: Run
    difference: Comparison | None
    settings: dict[str, tuple[str | None, str | None]]  # Those that differ: then, and now.


def write(path: Path, program: Program, verdict: Verdict, steps: int | None) -> None:
    first = verdict.runs[0]
    close = _close_run(program, steps) if events.step_count(first) else first
    header = _Header(format=1, steps=steps, settings=_settings(program, first))
    here = json.dumps(os.getcwd() + os.sep)[1:-1].encode()
    copied = {name: first.folder / name for name in _JOURNALS}
    copied |= {"close/events": close.folder / "events", **{one.name: one for one in first.readings}}
    with files.staged(path) as staging, zipfile.ZipFile(staging, "w", zipfile.ZIP_DEFLATED) as out:
        out.writestr(_HEADER, header.model_dump_json(indent=2))
        for name, source in copied.items():
            if source.exists():
                with source.open("rb") as lines, out.open(name, "w", force_zip64=True) as member:
                    member.writelines(line.replace(here, _HERE.encode()) for line in lines)
        # Lines with a process id or a temporary name in them cannot be had again.
        twin = verdict.replay or verdict.runs[1]
        twins = {ours.name: theirs for ours, theirs in written.paired(first, twin)}
        rows = []
        for number, piece in enumerate(written.pieces(first)):
            if piece.kept and piece.name != "stderr":
                kept = twins[piece.name].kept if piece.name in twins else ""
                both = first.folder / piece.kept, (twin.folder / kept if kept else None)
                with out.open(f"lines-{number}", "w", force_zip64=True) as member:
                    member.writelines(_steady_lines(*both))
                rows.append(piece._replace(kept=f"lines-{number}"))
            elif not piece.kept:
                rows.append(piece)
        out.writestr("pieces", "".join(json.dumps(row) + "\n" for row in rows))


def read(path: Path, folder: Path) -> Record:
    """Unpacks it into `folder`."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    here = json.dumps(os.getcwd() + os.sep)[1:-1].encode()
    (folder / "close").mkdir(parents=True)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of 16 GiB.")
            text = archive.read(_HEADER)
            header = documents.validate(path, _Header, json.loads(text))
            for name in filter(_MEMBER.fullmatch, archive.namelist()):
                with archive.open(name) as lines, (folder / name).open("wb") as copy:
                    for line in lines:
                        if rows := _ROWS.get(os.path.basename(name)):
                            rows.validate_json(line)
                        copy.write(line.replace(_HERE.encode(), here))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValidationError, ValueError):
        cause = f"{path} is not a record of a run, or is damaged."
        raise InputError(cause, "`samebits rerun --record FILE` writes one.") from None
    return Record(header.steps, header.settings, Run(folder), Run(folder / "close"))


def against(program: Program, record: Record) -> Against:
    then = record.light
    with progress.step("Running, to compare with the record"):
        run = program.run(Watch(steps=record.steps))
        seen = _compare(then, run)
    if seen.texts and then.readings and not seen.computed_differs:
        with progress.step("Replaying the record's clocks"):
            seen = _compare(then, program.run(Watch(steps=record.steps, replays=then)))
    now = _settings(program, run)
    pairs = {key: (record.settings.get(key), now.get(key)) for key in {**record.settings, **now}}
    changed = {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}
    return Against(run, seen if seen.differs else None, changed)


def first_op(program: Program, record: Record, seen: Comparison) -> Diagnosis:
    cause = seen.cause
    if cause and cause.kind in ("function", "session") and 0 < cause.step <= _CLOSE_STEPS:
        inner = events.first_cause(record.close, _close_run(program, record.steps))
        return Diagnosis(inner or cause, seen.unseeded, vanished=inner is None)
    return Diagnosis(cause, seen.unseeded)


def _close_run(program: Program, steps: int | None) -> Run:
    steps = min(steps or _CLOSE_STEPS, _CLOSE_STEPS)
    with progress.step(f"Watching every op in the first {steps} steps"):
        return program.run(Watch(close=True, steps=steps))


def _compare(then: Run, now: Run) -> Comparison:
    found = Comparison(
        (then, now),
        events.first_cause(then, now),
        output.first_array(then, now),
        sources.differing(then, now),
    )
    texts = []
    for old, new in written.paired(then, now):
        if _MEMBER.fullmatch(old.kept) and new.kept:
            with (then.folder / old.kept).open("rb") as digests:
                pairs = itertools.zip_longest(digests, output.lines(now.folder / new.kept))
                for count, (digest, line) in enumerate(pairs, 1):
                    if line is None or digest not in (_ANY_LINE, _of_line(line[1])):
                        texts.append(OutputDifference(new.name, line[0] if line else count))
                        break
    return replace(found, texts=texts)


def _steady_lines(path: Path, twin: Path | None) -> Iterator[bytes]:
    others = itertools.chain(output.lines(twin or path), itertools.repeat((0, b"")))
    for (_, line), (_, other) in zip(output.lines(path), others, strict=False):
        yield _of_line(line) if line == other else _ANY_LINE


def _of_line(line: bytes) -> bytes:
    return hashlib.sha1(line).hexdigest()[:16].encode() + b"\n"


def _settings(program: Program, run: Run) -> dict[str, str]:
    def shown(value: object) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        return ", ".join(value) if isinstance(value, list) else str(value)

    about = run.tensorflow
    return {
        **{title: shown(about[key]) for key, title in _TITLES.items() if key in about},
        "Processor": processor.name(),
        # They may hold a password.
        "Digest of the arguments": _of_line(ascii(list(program.command[1:])).encode())[:8].decode(),
        **{name: value for name, value in os.environ.items() if _VARIABLES.fullmatch(name)},
    }
