"""A run's digests in one file, to compare with on another machine or another day."""

import hashlib
import itertools
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import PositiveInt

from samebits.base import documents, files, processor, progress
from samebits.base.documents import Document, Sha256
from samebits.base.errors import InputError
from samebits.diagnosing.rerun import events, output, sources, written
from samebits.diagnosing.rerun.diagnosis import Diagnosis
from samebits.diagnosing.rerun.incidentals import Incidentals
from samebits.diagnosing.rerun.output import OutputDifference
from samebits.diagnosing.rerun.program import Program, Watch
from samebits.diagnosing.rerun.runs import Run
from samebits.diagnosing.rerun.verdict import Comparison, Verdict

_CLOSE_STEPS = 20
_MOST_BYTES = 1 << 34
_HEADER = "record.json"
_JOURNALS = ("events", "unpaced", "draws")
_MEMBER = re.compile(rf"pieces|{'|'.join(_JOURNALS)}|close/events|(readings|lines)-[\d.]+")
_HERE = b"<here>/"  # Stands for the working folder.
_MASKED = b"-"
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


class _Header(Document):
    steps: PositiveInt | None
    settings: dict[str, str]
    members: dict[str, Sha256]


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


def require_replaceable(path: Path) -> None:
    files.require_writable(path.absolute().parent, "Name another file.")
    is_record = zipfile.is_zipfile(path) and zipfile.Path(path, _HEADER).exists()
    if path.exists() and not is_record:
        raise InputError(f"{path} is there already, and is not a record.", "Name another file.")


def write(path: Path, program: Program, verdict: Verdict, steps: int | None) -> None:
    first, twin = verdict.runs[0], verdict.replay or verdict.runs[1]
    close = _close_run(program, steps) if events.step_count(first) else first
    journals = {name: first.folder / name for name in _JOURNALS}
    journals |= {"close/events": close.folder / "events"}
    journals |= {one.name: one for one in first.readings}
    members = {name: _moved(source) for name, source in journals.items() if source.exists()}
    rows = []
    for number, (ours, theirs) in enumerate(written.paired(first, twin)):
        if ours.kept and theirs.kept and ours.name != "stderr":
            members[f"lines-{number}"] = _line_digests((first, twin), (ours.kept, theirs.kept))
            rows.append(ours._replace(kept=f"lines-{number}"))
        elif not ours.kept:
            rows.append(ours)
    members["pieces"] = (json.dumps(row).encode() + b"\n" for row in rows)

    digests = {}
    with files.staged(path) as staging, zipfile.ZipFile(staging, "w", zipfile.ZIP_DEFLATED) as out:
        for name, lines in members.items():
            with out.open(name, "w", force_zip64=True) as member:
                digests[name] = _copy(lines, member.write)
        header = _Header(format=1, steps=steps, settings=_settings(program, first), members=digests)
        out.writestr(_HEADER, header.model_dump_json(indent=2))


def read(path: Path, folder: Path) -> Record:
    """Unpacks it into `folder`."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    here = _here()
    (folder / "close").mkdir(parents=True)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of 16 GiB.")
            header = documents.validate(path, _Header, json.loads(archive.read(_HEADER)))
            for name in filter(_MEMBER.fullmatch, {"pieces", *header.members}):
                with archive.open(name) as lines, (folder / name).open("wb") as copy:
                    digest = _copy(lines, lambda line: copy.write(line.replace(_HERE, here)))
                if digest != header.members[name]:
                    raise ValueError
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError):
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
    texts = [
        OutputDifference(one.name, lines=(one.name, None)) for one in written.only_in(then, now)
    ]
    given = Incidentals(now)
    for old, new in written.paired(then, now):
        if _MEMBER.fullmatch(old.kept) and new.kept:
            with (then.folder / old.kept).open("rb") as digests:
                pairs = itertools.zip_longest(digests, output.lines(now.folder / new.kept))
                for count, (digest, line) in enumerate(pairs, 1):
                    is_masked = digest and line and digest.startswith(_MASKED)
                    own = line and (_masked(given, line[1]) if is_masked else _of_line(line[1]))
                    if own != digest:
                        texts.append(OutputDifference(new.name, line[0] if line else count))
                        break
    return replace(found, texts=texts)


def _here() -> bytes:
    return json.dumps(os.getcwd() + os.sep)[1:-1].encode()


def _moved(journal: Path) -> Iterator[bytes]:
    here = _here()
    with journal.open("rb") as lines:
        yield from (line.replace(here, _HERE) for line in lines)


def _copy(lines: Iterable[bytes], write: Callable[[bytes], object]) -> str:
    whole = hashlib.sha256()
    for line in lines:
        whole.update(line)
        write(line)
    return whole.hexdigest()


def _line_digests(runs: tuple[Run, Run], names: tuple[str, str]) -> Iterator[bytes]:
    """A line that two runs gave differently is taken without its process ids and the like."""
    ours, theirs = (output.lines(run.folder / name) for run, name in zip(runs, names, strict=True))
    given = Incidentals(runs[0])
    for _, line in ours:
        yield _of_line(line) if line == next(theirs, (0, b""))[1] else _masked(given, line)


def _masked(given: Incidentals, line: bytes) -> bytes:
    return _MASKED + _of_line(given.without(line))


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
