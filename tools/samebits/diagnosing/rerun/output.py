"""Finds the first difference in what two runs printed and wrote that nothing accounts for."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from samebits.diagnosing.rerun import incidentals, written
from samebits.diagnosing.rerun.incidentals import Incidentals
from samebits.diagnosing.rerun.runs import Run

_LONGEST_LINE = 1 << 24  # A longer one is compared in pieces.
_SHOWN_LENGTH = 200
# TensorFlow's own log. Its threads write in any order, even in the middle of a progress bar.
_NATIVE_LOG = re.compile(
    rb"(?:[IWEF]\d{4} [\d:.]+ +\d+ |[\d-]{10} [\d:.]+: [IWEF] )\S+\.(?:cc?|cpp|cu|h):\d+\] "
)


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


def first_array(one: Run, other: Run) -> OutputDifference | None:
    for ours, theirs in written.paired(one, other):
        if not (ours.kept and theirs.kept) and ours.digest != theirs.digest:
            return OutputDifference(ours.name)
    return None


def compare(one: Run, other: Run, skipped: str = "") -> tuple[list[OutputDifference], list[Excuse]]:
    """Of all but arrays: the first line of each that differs and is not excused, and what is."""
    sides = Incidentals(one), Incidentals(other)
    differences, excuses = [], []
    for ours, theirs in written.paired(one, other):
        is_same = ours.digest and ours.digest == theirs.digest
        if is_same or not (ours.kept and theirs.kept) or ours.name == skipped:
            continue
        firsts: dict[str, int] = {}
        both = lines(one.folder / ours.kept), lines(other.folder / theirs.kept)
        for (number, own), (its_number, its) in itertools.zip_longest(*both, fillvalue=(0, b"")):
            if own != its:
                reasons = incidentals.excuses((own, its), sides)
                if reasons is None:
                    shown = None if b"\0" in own + its else _excerpts(own, its)
                    differences.append(OutputDifference(ours.name, number or its_number, shown))
                    break
                for reason in sorted(reasons - firsts.keys()):
                    firsts[reason] = number
        excuses += [Excuse(ours.name, number, reason) for reason, number in firsts.items()]
    return differences, excuses


def lines(path: Path) -> Iterator[tuple[int, bytes]]:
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
