"""Finds the first difference in what two runs printed and wrote that nothing accounts for."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from samebits.diagnosing.rerun import incidentals, written
from samebits.diagnosing.rerun.incidentals import Incidentals
from samebits.diagnosing.rerun.runs import Run

_LONGEST_LINE = 1 << 24  # A longer one is compared in pieces.
_SHOWN_LENGTH = 200
_MOST_TRACED = 20_000
# TensorFlow's own log. Its threads write in any order, even in the middle of a progress bar.
_NATIVE_LOG = re.compile(
    rb"(?:[IWEF]\d{4} [\d:.]+ +\d+ |[\d-]{10} [\d:.]+: [IWEF] )\S+\.(?:cc?|cpp|cu|h):\d+\] "
)
NAMES = "the list of its files"

_Line = tuple[int, bytes]


@dataclass(frozen=True)
class OutputDifference:
    stream: str  # Or a file.
    number: int | None = None  # Of the line. An array has none.
    lines: tuple[str | None, str | None] | None = None  # None for a run that had ended.


@dataclass(frozen=True)
class Excuse:
    stream: str
    number: int  # Of the first such line.
    reason: str
    lines: tuple[str | None, str | None] | None = None


def first_array(one: Run, other: Run) -> OutputDifference | None:
    for ours, theirs in written.paired(one, other):
        if not (ours.kept and theirs.kept) and ours.digest != theirs.digest:
            return OutputDifference(ours.name)
    return None


def compare(one: Run, other: Run, skipped: str = "") -> tuple[list[OutputDifference], list[Excuse]]:
    """Of all but arrays: the first line of each that differs and is not excused, and what is."""
    sides = Incidentals(one), Incidentals(other)
    # Past so many times of day, a replay is quicker than tracing each.
    patience = _MOST_TRACED if other.readings and not other.replays else None
    pairs = list(written.paired(one, other))
    streams: dict[str, Iterable[tuple[_Line, _Line]]] = {
        ours.name: itertools.zip_longest(
            lines(one.folder / ours.kept), lines(other.folder / theirs.kept), fillvalue=(0, b"")
        )
        for ours, theirs in pairs
        if ours.kept and theirs.kept and ours.name != skipped
        if not ours.digest or ours.digest != theirs.digest
    }
    names = [(ours.name, theirs.name) for ours, theirs in pairs]
    names += [("", piece.name) for piece in written.only_in(other, one)]
    streams[NAMES] = [
        ((number, os.fsencode(ours)), (number, os.fsencode(theirs)))
        for number, (ours, theirs) in enumerate(names, 1)
    ]
    found = [_first(name, stream, sides, patience) for name, stream in streams.items()]
    return [first for first, _ in found if first], [one for _, excused in found for one in excused]


def _first(
    name: str,
    pairs: Iterable[tuple[_Line, _Line]],
    sides: tuple[Incidentals, Incidentals],
    patience: int | None,
) -> tuple[OutputDifference | None, list[Excuse]]:
    excused: dict[str, Excuse] = {}
    swap, traced = (b"", b""), 0  # The last words that were traced are often the next.
    for (number, own), (its_number, its) in pairs:
        if own == its or own.replace(*swap) == its:
            continue
        words = incidentals.excuses((own, its), sides)
        traced += incidentals.CLOCK in (words or {}).values()
        if words is None or traced == patience:
            shown = None if b"\0" in own + its else _excerpts(own, its)
            return OutputDifference(name, number or its_number, shown), [*excused.values()]
        for swap, reason in words.items():  # noqa: B007
            if reason not in excused:
                excused[reason] = Excuse(name, number, reason, _excerpts(own, its))
    return None, [*excused.values()]


def lines(path: Path) -> Iterator[_Line]:
    begun = b""
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
            if b"] " in line and (log := _NATIVE_LOG.search(line)):
                begun += line[: log.start()]
            else:
                yield number, begun + line
                begun = b""
    if begun:
        yield number, begun


def _excerpts(*raw: bytes) -> tuple[str | None, str | None]:
    """Of long lines, the part where they differ."""
    ours, theirs = (line.decode(errors="backslashreplace").rstrip("\n") for line in raw)
    pairs = zip(ours, theirs, strict=False)
    same = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
    start = same - _SHOWN_LENGTH // 2 if same > _SHOWN_LENGTH * 3 // 4 else 0
    return (
        printable(ours[start : start + _SHOWN_LENGTH]) if raw[0] else None,
        printable(theirs[start : start + _SHOWN_LENGTH]) if raw[1] else None,
    )


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
