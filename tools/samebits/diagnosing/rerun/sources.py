"""What the watcher saw of randomness outside TensorFlow's ops."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

from samebits.diagnosing.rerun.runs import Run


@dataclass(frozen=True)
class Source:
    name: Literal["random", "numpy", "hash", "clock"]
    line: str = ""
    in_worker: bool = False
    has_changing_seed: bool = False
    in_threads: bool = False
    # The user's own code draws. A library's draws, such as a retry's delay, may be for no result.
    is_direct: bool = field(default=True, compare=False)


def differing(one: Run, other: Run) -> list[Source]:
    """The lines whose draws come from generators that never start alike in the two runs."""
    origins: list[dict[Source, set[str]]] = [defaultdict(set), defaultdict(set)]
    for own, run in zip(origins, (one, other), strict=True):
        for note in sorted(run.lines("draws"), key=lambda note: not note["is_direct"]):
            line, is_seeded = note["seeded_at"] or note["line"], bool(note["seeded_at"])
            about = note["source"], line, note["in_worker"], is_seeded
            own[Source(*about, is_direct=note["is_direct"])].add(note["origin"])
    ours, theirs = origins
    return [source for source in ours if source in theirs and not ours[source] & theirs[source]]


def shared_by_threads(*runs: Run) -> list[Source]:
    notes = (note for run in runs for note in run.lines("draws") if note["in_threads"])
    return list(dict.fromkeys(Source(n["source"], n["line"], in_threads=True) for n in notes))


def callbacks_differ(one: Run, other: Run) -> bool:
    """Whether Python, called back with the same arguments, gave other results."""
    results: list[dict[str, list[str]]] = [defaultdict(list), defaultdict(list)]
    for own, run in zip(results, (one, other), strict=True):
        for note in run.lines("callbacks"):
            own[note["call"]].append(note["result"])
    # A pipeline reads ahead, and so one run may have called more often.
    return any(
        ours != theirs
        for call, given in results[0].items()
        for ours, theirs in zip(given, results[1][call], strict=False)
    )


def steering_clock(one: Run, other: Run) -> list[Source]:
    """The user's line that reads a clock most often, if the runs passed it unequally often."""
    ours, theirs = (_users_readings(run).most_common(1) for run in (one, other))
    if ours and theirs and ours[0][1] != theirs[0][1]:
        return [Source("clock", ours[0][0])]
    return []


def clock(run: Run) -> Source:
    """With its line, if the user's code reads one at only one."""
    lines = list(_users_readings(run))
    return Source("clock", lines[0] if len(lines) == 1 else "")


def _users_readings(run: Run) -> Counter[str]:
    counts: Counter[bytes] = Counter()
    for path in run.readings:
        with path.open("rb") as file:
            counts.update(line.partition(b"\t")[0] for line in file)
    return Counter({line.decode("unicode_escape"): n for line, n in counts.items() if line})
