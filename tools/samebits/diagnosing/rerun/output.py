"""Finds the first line that two runs printed differently, times and progress bars aside."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from samebits.diagnosing.rerun.runs import Run

_LONGEST_LINE = 1 << 16  # A longer one is compared in pieces.
_SHOWN_LENGTH = 200
_COLOR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_PROGRESS = re.compile(r"\r|\x08|━|█|\[[=>.]{5,}\]|\d%\||\bETA\b|\d/Unknown|\dit \[\d")
# TensorFlow's own log, whose threads write in any order.
_NATIVE_LOG = re.compile(r"[IWEF]\d{4} \d\d:|[\d-]{10} [\d:.]+: [IWEF] ")
_NUMBER = r"(?<![\d.])\d{1,20}(?:\.\d{1,20})?(?:e[-+]?\d+)?"
_UNITS = "[nuµm]?s|m?secs?|(?:milli)?seconds?|m|mins?|minutes?|h|hours?"
_VOLATILE = re.compile(
    "|".join(
        [
            r"\b\d{4}[-/]\d\d[-/]\d\d[T ]?",
            r"\b\d{8}[-_T]\d{6}\b",
            r"(?<![\d.])\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?",
            rf"{_NUMBER} ?(?:{_UNITS})\b(?:/\w+)?",
            rf"{_NUMBER} ?\w{{0,20}} ?(?:/|per )(?:s|sec|second)\b",
            rf"(?:\b|_)(?:time|elapsed|took|duration|throughput|/s|/sec)[\"' :=]{{1,4}}{_NUMBER}",
            r"(?<![\d.])[12]\d{9}\.\d+",  # Seconds since 1970.
            r"\b0x[0-9a-f]{8,}\b",
            r"/tmp\w{6,8}\b",
        ]
    ),
    re.IGNORECASE,
)


@dataclass(frozen=True)
class OutputDifference:
    stream: str
    number: int
    lines: tuple[str | None, str | None]  # None if that run had ended.


def first_difference(one: Run, other: Run) -> OutputDifference | None:
    for stream in ("stdout", "stderr"):
        for pair in itertools.zip_longest(*(_lines(run.folder / stream) for run in (one, other))):
            ours, theirs = (line and line[1] for line in pair)
            if ours != theirs and not (ours and theirs and _masked(ours) == _masked(theirs)):
                number = next(filter(None, pair))[0]
                return OutputDifference(stream, number, _excerpts(ours, theirs))
    return None


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open(errors="backslashreplace", newline="\n") as file:
        for number, raw in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
            line = _COLOR.sub("", raw).rstrip()
            line = line.rpartition("\r")[2]  # What a terminal would be left showing.
            if line and not (_PROGRESS.search(line) or _NATIVE_LOG.match(line)):
                yield number, line


def _masked(line: str) -> list[str]:
    return _VOLATILE.sub("", line).split()


def _excerpts(ours: str | None, theirs: str | None) -> tuple[str | None, str | None]:
    """Of long lines, the part where they differ."""
    pairs = zip(ours or "", theirs or "", strict=False)
    same = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
    start = same - _SHOWN_LENGTH // 2 if same > _SHOWN_LENGTH * 3 // 4 else 0

    def shown(line: str | None) -> str | None:
        part = line and line[start : start + _SHOWN_LENGTH]
        return part and "".join(c if c.isprintable() else ascii(c)[1:-1] for c in part)

    return shown(ours), shown(theirs)
