"""Holds an anchor to one match, and for a miss finds the closest text."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
Place = tuple[int, str]  # A line's number, and what is there.

_SHOWN = 3


class EditError(Exception):
    """Says what is wrong with the anchor. The caller knows the patch and the file."""

    def __init__(self, problem: str, heading: str = "", places: Sequence[Place] = ()) -> None:
        shown = [f"  {heading} line {number}: {text.strip()[:160]}" for number, text in places]
        super().__init__("\n".join([f"{problem}.", *shown[:_SHOWN]]))


def only(
    matches: Sequence[T], place: Callable[[T], Place], wanted: str, near: Iterable[Place]
) -> T:
    """`near` is all that could have matched."""
    if len(matches) == 1:
        return matches[0]
    problem = f"matches {len(matches)} times, and must match exactly once"
    if matches:
        raise EditError(problem, "At", [place(match) for match in matches])
    raise EditError(problem, "Closest,", closest(wanted, near))


def closest(wanted: str, places: Iterable[Place]) -> list[Place]:
    def likeness(place: Place) -> tuple[int, float]:
        # A phrase is part of a line, so first how much of it is there, in runs that are no chance.
        matcher = difflib.SequenceMatcher(None, wanted, place[1].strip()[:400], autojunk=False)
        runs = (block.size for block in matcher.get_matching_blocks())
        return sum(size for size in runs if size > 2), matcher.ratio()

    return sorted((place for place in places if place[1].strip()), key=likeness, reverse=True)[:1]
