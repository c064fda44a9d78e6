"""What is known of a pipeline's random functions and shuffles, from any dataset above them."""

import itertools
from collections import Counter
from enum import IntEnum
from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Sequence, Tuple

from ..seeding import digest

# The paces that are not a count. ledger.h says what they do.
AS_READ, UNKNOWN, FORKED = -1, -2, -3
ENDLESS = 2**31

_ids = itertools.count(1)


class Kind(IntEnum):
    RESTARTED = 0
    LASTING = 1
    OPAQUE = 2


class Source(NamedTuple):
    id: int
    kind: int
    passes: int  # At most, in one iterator. 0 for a function.
    pace: int  # The positions in its stream that one element uses up.
    alias: int = 0
    # The ledger gets only the fields above.
    is_uneven: bool = False  # The end of a pass may use up more, or fewer.
    is_cached: bool = False
    is_prompt: bool = False  # Making an iterator uses up a pass, even if it is never read.

    @classmethod
    def shuffle(cls) -> "Source":
        return cls(next(_ids), Kind.LASTING, 1, AS_READ, is_prompt=True)

    @classmethod
    def function(cls) -> "Source":
        return cls(next(_ids), Kind.RESTARTED, 0, 1)

    @classmethod
    def layer(cls, number: int, earlier_uses: int) -> "Source":
        """All functions with one Keras layer are one source, as they share its generator."""
        return cls(2**31 + number + (earlier_uses << 32), Kind.LASTING, 0, 1)

    @classmethod
    def opaque(cls) -> "Source":
        return cls(next(_ids), Kind.OPAQUE, 1, UNKNOWN)

    def read_ahead(self) -> "Source":
        """Reading ahead may fill a cache or not, so a pass that is cut short must not count."""
        return self._replace(pace=0) if self.is_cached else self

    def regrouped(self, size: Optional[int]) -> "Source":
        """With `size` of its elements to each new one, or an unknown number."""
        if self.pace <= 0:
            return self
        pace = self.pace * size if size and self.pace * size < ENDLESS else UNKNOWN
        return self._replace(pace=pace, is_uneven=True)

    def repeated(self, count: Optional[int]) -> "Source":
        """Any count takes the same room, so that shuffles with one seed stay together."""
        passes = self.passes if count == 1 else self.passes and ENDLESS
        is_even = self.pace == 0 or (self.pace == 1 and not self.is_uneven)
        return self._replace(passes=passes, pace=self.pace if is_even else UNKNOWN)

    def opened_once_more(self) -> "Source":
        """Before 2.7, a shuffle makes one last iterator that it does not read."""
        passes = min(self.passes + 1, ENDLESS)
        return self._replace(passes=passes).intermittent() if self.is_prompt else self

    def from_above(self) -> "Source":
        return self._replace(id=self.id + self.alias, alias=0)

    def intermittent(self) -> "Source":
        """It is read at times that the elements' count does not tell."""
        return self._replace(pace=0 if self.pace == 0 else UNKNOWN)


Sources = Tuple[Source, ...]


def sources_of(variant: Any) -> Sources:
    return getattr(variant, "_samebits_sources", ())


def with_sources(variant: Any, sources: Iterable[Source]) -> Any:
    variant._samebits_sources = tuple(sources)
    return variant


def aliased(groups: Sequence[Sources]) -> List[Sources]:
    """Stock copies a dataset that two inputs share, so each reader has a place of its own."""
    readers: Counter[int] = Counter()
    total, found = sum(map(len, groups)), []
    for group in groups:
        # Ids are below 2^32. The total tells this op's aliases from those of one beneath it.
        aliases = {one.id: readers[one.id] and digest((readers[one.id], total)) for one in group}
        found.append(tuple(one._replace(alias=aliases[one.id] % 2**24 << 32) for one in group))
        readers.update(one.id for one in group)
    return found


def merged(groups: Sequence[Iterable[Source]]) -> Sources:
    """Each once, in the order in which a pipeline that is built again will have them."""
    found: Dict[int, Source] = {}
    for source in itertools.chain(*groups):
        other = found.get(source.id)
        found[source.id] = (
            other._replace(
                passes=min(other.passes + source.passes, ENDLESS),
                pace=UNKNOWN,
                is_cached=other.is_cached and source.is_cached,
            )
            if other
            else source
        )
    return tuple(found.values())
