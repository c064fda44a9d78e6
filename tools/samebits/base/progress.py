"""Tells the user what is happening, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.live import Live
from rich.text import Text

_console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def say(line: str) -> None:
    _console.print(line)


def warn(*warnings: str | None) -> None:
    for warning in filter(None, warnings):
        say(f"Warning: {warning}")


@contextmanager
def step(title: str) -> Iterator[None]:
    """A spinner on a terminal, and a plain line elsewhere."""
    if not _console.is_terminal:
        say(f"{title} ...")
        yield
        return
    started = time.monotonic()
    with _console.status(Text(title)):
        yield
    _console.print(Text.assemble(title, (f"  {time.monotonic() - started:.0f} s", "dim")))


@contextmanager
def live(title: str, draw: Callable[[], RenderableType]) -> Iterator[bool]:
    """Keeps a picture up to date on a terminal, and says whether there is one."""
    if not _console.is_terminal:
        say(f"{title} ...")
        yield False
        return
    with Live(console=_console, get_renderable=draw, refresh_per_second=2, transient=True):
        yield True
