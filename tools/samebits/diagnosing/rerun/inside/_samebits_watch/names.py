"""Notes what a process is given anew in each run: its id, its memory and temporary names."""

import os
from typing import Any

from . import journal


def watch() -> None:
    _note_process()
    os.register_at_fork(after_in_child=_note_process)


def watch_tempfile(module: Any) -> None:
    choose = module._RandomNameSequence.__next__

    def choosing(self: Any) -> str:
        name: str = choose(self)
        journal.note("name", file="names", name=name)
        return name

    module._RandomNameSequence.__next__ = choosing


def _note_process() -> None:
    # Small objects and large ones lie in different parts of the address space.
    addresses = [id(object()), id(bytes(4096))]
    journal.note("started", ids=[os.getpid(), os.getppid()], addresses=addresses)
