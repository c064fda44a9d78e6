"""Reads what native/trace.cc wrote."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Event:
    """
    | kind     | numbers                          | blobs                        |
    | allocate | address, size                    |                              |
    | upload   | to                               | data                         |
    | download | from, size                       |                              |
    | copy     | to, from, size                   |                              |
    | fill     | to, 32-bit pattern, size         |                              |
    | launch   | grid (3), block (3), shared size | name, image, each argument   |
    """

    kind: str
    numbers: list[int]
    blobs: list[bytes]


def take(path: Path) -> Iterator[Event]:
    """The events since the last call. The device must be idle."""
    if not path.exists():
        return
    with path.open("rb") as file:
        path.unlink()
        while line := file.readline():
            kind, numbers, sizes = json.loads(line)
            yield Event(kind, numbers, [file.read(size) for size in sizes])
