"""Compares an index's folder with what its ledger lists."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from samebits.base import digests
from samebits.shipping.index import simple
from samebits.shipping.index.folder import UNPUBLISHED, Folder
from samebits.shipping.index.ledger import HOME_PAGE, LEDGER

Fault = Literal["missing", "changed", "wrong page", "stray", "link"]

REMEDIES: dict[Fault, str] = {
    "missing": "To restore a missing file, add its wheel again.",
    "changed": "To restore a changed file, remove it and add its wheel again.",
    "wrong page": "To regenerate the pages, pass --repair.",
    "stray": "Move stray files out of the index. samebits never deletes them.",
    "link": "Replace each symbolic link with a copy, because a bucket cannot hold links.",
}


@dataclass(frozen=True)
class Findings:
    wheels: int
    faults: dict[str, Fault]  # By path.
    is_unfinished: bool  # No fault: what is served is whole, and the next writer does the rest.


def check(folder: Folder) -> Findings:
    with folder.reading() as ledger:
        published = dict(file for wheel in ledger.wheels for file in wheel.files())
        pages = {HOME_PAGE: ledger.front_page_sha256}
        for name, text in simple.render(ledger.wheels).items():
            pages[name] = digests.of_bytes(text.encode())

        faults: dict[str, Fault] = {}
        for name, sha256 in (published | pages).items():
            path = folder.journal.current(name)
            if not (path.is_file() and digests.of_file(path) == sha256):
                damage: Fault = "changed" if path.exists() else "missing"
                faults[name] = "wrong page" if name in pages else damage
        for path in _contents(folder.root):
            name = path.relative_to(folder.root).as_posix()
            if path.is_symlink():
                faults[name] = "link"
            elif name != LEDGER and name not in published and name not in pages:
                faults[name] = "stray"
        in_order = dict(sorted(faults.items()))
        return Findings(len(ledger.wheels), in_order, folder.journal.is_unfinished)


def _contents(root: Path) -> Iterator[Path]:
    """All but folders. It follows no link."""
    for parent, folders, names in os.walk(root):
        if Path(parent) == root:
            folders[:] = [name for name in folders if name not in UNPUBLISHED]
        yield from (Path(parent, name) for name in names)
        yield from filter(Path.is_symlink, (Path(parent, name) for name in folders))
