"""Traces a word in a run's output to something that the run was seen to be given."""

import re
import time

from samebits.diagnosing.rerun.runs import Run

_WORD = re.compile(rb"\d\d:\d\d:\d\d(?:[.,]\d+)?|\d{10}\.\d+|\w+|\S")
_NUMBER = re.compile(rb"0x[0-9a-f]{1,16}|(?<!\d)\d{1,19}(?!\d)")
_HEX = re.compile(rb"[0-9a-f]{4,}")
_NAME_LENGTH = 8  # Of those that tempfile chooses.
_MAPPED = 1 << 40  # Below this, an address could be any number.
_NEAR = 1 << 36

CLOCK, PROCESS, ADDRESS, NAME = "a clock", "a process id", "an address", "a temporary name"


class Incidentals:
    def __init__(self, run: Run) -> None:
        started = run.notes("started")
        self._ids = {run.pid, *(own for note in started for own in note["ids"])}
        addresses = (own for note in started for own in note["addresses"])
        self._regions = {own // _NEAR for own in addresses if own > _MAPPED}
        names = [(note["kind"], note["name"].encode()) for note in run.lines("names")]
        self._names = {name for kind, name in names if kind == "name"}
        self._uuids = {part for kind, name in names if kind == "uuid" for part in _parts(name)}
        spans = [own.span for own in (run, run.replays) if own]
        seconds = [one for began, ended in spans for one in range(int(began), int(ended) + 1)]
        self._times = {b"%d" % second for second in seconds} | {
            time.strftime(form, fields(second)).encode()
            for form in ("%H:%M:%S", "%Y%m%d%H%M%S")
            for second in seconds
            for fields in (time.localtime, time.gmtime)
        }

    def traced(self, word: bytes) -> tuple[bytes, str | None]:
        """The word without what was traced in it, and what that was."""
        if re.split(b"[.,]", word)[0].replace(b"_", b"") in self._times:
            return b"", CLOCK
        for start in range(len(word) - _NAME_LENGTH + 1) if self._names else ():
            if word[start : start + _NAME_LENGTH] in self._names:
                return word[:start] + word[start + _NAME_LENGTH :], NAME
        for found in _HEX.finditer(word) if self._uuids else ():
            if found[0] in self._uuids:
                return word[: found.start()] + word[found.end() :], NAME
        for found in _NUMBER.finditer(word):
            number = int(found[0], 16 if b"x" in found[0] else 10)
            is_near = not self._regions.isdisjoint(number // _NEAR + step for step in (-1, 0, 1))
            if is_near or number in self._ids:
                return word[: found.start()] + word[found.end() :], ADDRESS if is_near else PROCESS
        return word, None

    def without(self, line: bytes) -> bytes:
        return b" ".join(self.traced(word)[0] for word in _WORD.findall(line))


def _parts(uuid: bytes) -> list[bytes]:
    """As people print one: whole, or its beginning."""
    return [*uuid.split(b"-"), *(uuid.replace(b"-", b"")[:length] for length in range(5, 33))]


def excuses(
    lines: tuple[bytes, bytes], sides: tuple[Incidentals, Incidentals]
) -> dict[tuple[bytes, bytes], str] | None:
    """The words that differ, each pair with its reason, if all are traced in both lines."""
    ours, theirs = _WORD.findall(lines[0]), _WORD.findall(lines[1])
    if len(ours) != len(theirs):
        return None
    found = {}
    for own, its in zip(ours, theirs, strict=True):
        if own != its:
            rest, reason = sides[0].traced(own)
            if reason is None or sides[1].traced(its) != (rest, reason):
                return None
            found[own, its] = reason
    return found
