"""What the watcher saw of randomness outside TensorFlow's ops."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from samebits.diagnosing.rerun.runs import Run


@dataclass(frozen=True)
class Source:
    name: Literal["random", "numpy", "hash"]
    line: str = ""
    in_worker: bool = False
    has_changing_seed: bool = False


def unseeded(runs: Sequence[Run]) -> list[Source]:
    found = [
        Source(note["source"], note["line"], note["in_worker"])
        for run in runs
        for note in run.notes("unseeded")
    ]
    seeds = defaultdict(set)
    for run in runs:
        firsts = {(note["source"], note["line"]): note for note in reversed(run.notes("seeded"))}
        for place, note in firsts.items():
            seeds[place].add(note["digest"])
    found += [Source(*place, has_changing_seed=True) for place in seeds if len(seeds[place]) > 1]
    return list(dict.fromkeys(found))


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
