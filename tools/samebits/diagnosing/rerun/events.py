"""Finds the first cause in two runs' ops. Within a step, their order plays no part."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from samebits.diagnosing.rerun.runs import Run

Kind = Literal["race", "unseeded-op", "loop", "data", "python", "function", "session", "state"]

_OPAQUE = ""  # The digest of a handle or a variant.
_FROM_A_GRAPH = "g"  # Begins a fingerprint, which cannot be matched with a digest from outside.
_MOST_UNMATCHED = 100_000
_BY_OP: dict[str, Kind] = {
    "(MultiDevice)?Iterator.*|OptionalGetValue|DatasetToSingleElement|ReduceDataset": "data",
    ".*PyFunc.*": "python",
    "NonDeterministicInts": "unseeded-op",
    "ResourceScatter.*|XLA function": "race",
    r"tf\.function": "function",
    r"Session\.run": "session",
}
# These can inherit a difference through a variable, so each is blamed only if nothing before is.
_LAST_RESORTS: list[Kind] = ["function", "session", "state"]


class Event(NamedTuple):
    op: str
    name: str
    line: str
    device: str
    settings: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]

    @property
    def question(self) -> tuple[object, ...]:
        return self.op, self.settings, self.inputs, self.op == "Session.run" and self.name


@dataclass(frozen=True)
class Cause:
    kind: Kind
    step: int  # 0 in a thread or process that has no steps.
    event: Event
    digests: tuple[str, str] | None  # Of the tensor that differs, in each run.

    @property
    def is_from_outside(self) -> bool:
        """The op only passed on what it was given."""
        return self.kind in ("python", "data")


def first_cause(one: Run, other: Run) -> Cause | None:
    for pair in itertools.zip_longest(_steps(one), _steps(other), fillvalue=(0, iter(()))):
        (step, ours), (other_step, theirs) = pair
        left, right = _unmatched(ours, theirs)
        if left or right:
            step = min(filter(None, [step, other_step]))
            sides = [(left, right), (right, left)]
            return min((_blame(step, *both) for both in sides if both[0]), key=_rank)
    return _among_the_unpaced(one, other)


def step_count(run: Run) -> int:
    return max((step for step, _ in run.lines("events")), default=0)


def _steps(run: Run) -> Iterator[tuple[int, Iterator[Event]]]:
    for step, lines in itertools.groupby(run.lines("events"), lambda line: line[0]):
        yield step, (_event(row) for _, rows in lines for row in rows)


def _event(row: Sequence[Any]) -> Event:
    return Event._make([*row[:5], tuple(row[5]), tuple(row[6])])


def _among_the_unpaced(*runs: Run) -> Cause | None:
    """Other threads and processes run ahead and swap work, so only a total disagreement counts."""
    answers: list[dict[object, dict[tuple[str, ...], Event]]] = [{}, {}]
    for own, run in zip(answers, runs, strict=True):
        for event in (_event(row) for note in run.lines("unpaced") for row in note["events"]):
            own.setdefault(event.question, {}).setdefault(event.outputs, event)
    for question, ours in answers[0].items():
        if question in answers[1] and ours.keys().isdisjoint(answers[1][question]):
            event = next(iter(ours.values()))
            return Cause(_kind(event), 0, event, None)
    return None


def _unmatched(*sides: Iterable[Event]) -> tuple[list[Event], list[Event]]:
    """Each run's events that the other has no like of. Only those are held in memory."""
    waiting: list[dict[object, list[tuple[int, Event]]]] = [{}, {}]
    for number, events in enumerate(itertools.zip_longest(*sides)):
        for side, event in enumerate(events):
            if event is None:
                continue
            key, opposite = (event.question, event.outputs), waiting[1 - side]
            if key not in opposite:
                waiting[side].setdefault(key, []).append((number, event))
            elif opposite[key].pop(0) and not opposite[key]:
                del opposite[key]
        if len(waiting[0]) + len(waiting[1]) > _MOST_UNMATCHED:
            break
    left, right = (
        [event for _, event in sorted(itertools.chain(*own.values()))] for own in waiting
    )
    return left, right


def _blame(step: int, ours: Sequence[Event], theirs: Sequence[Event]) -> Cause:
    twins = {event.question: event for event in reversed(theirs)}
    kin = {(event.op, event.line): event for event in reversed(theirs)}
    # An input that is neither of these came in from outside.
    explained = {digest for event in theirs for digest in event.inputs}
    suspects = []
    for event in ours:
        if twin := twins.get(event.question):
            suspects.append(Cause(_kind(event), step, event, _first(event.outputs, twin.outputs)))
        else:
            other = kin.get((event.op, event.line))
            pairs = zip(event.inputs, other.inputs if other else itertools.repeat(""), strict=False)
            for own, its in pairs:
                if own != its and own not in explained and not own.startswith(_FROM_A_GRAPH):
                    suspects.append(Cause("python", step, event, (own, its)))
                    break
        explained.update(event.outputs)
    # With none, Python chose other ops or other tensors, or a graph paired its values otherwise.
    is_in_a_graph = any(digest.startswith(_FROM_A_GRAPH) for digest in ours[0].outputs)
    kind: Kind = "function" if is_in_a_graph else "python"
    return min(suspects, key=_rank, default=Cause(kind, step, ours[0], None))


def _rank(cause: Cause) -> int:
    if cause.digests is None:
        return len(_LAST_RESORTS)
    return _LAST_RESORTS.index(cause.kind) if cause.kind in _LAST_RESORTS else -1


def _kind(event: Event) -> Kind:
    for pattern, kind in _BY_OP.items():
        if re.fullmatch(pattern, event.op):
            return kind
    if {"seed=0", "seed2=0"} <= set(event.settings.split()):
        return "unseeded-op"
    return "state" if _OPAQUE in event.inputs else "race"


def _first(ours: Sequence[str], theirs: Sequence[str]) -> tuple[str, str] | None:
    return next(((a, b) for a, b in zip(ours, theirs, strict=False) if a != b), None)
