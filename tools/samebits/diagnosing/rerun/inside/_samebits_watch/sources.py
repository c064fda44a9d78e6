"""Notes each draw from Python's or NumPy's generators that no seed has decided."""

import functools
import linecache
import os
import re
import sys
import zlib
from typing import Any, Callable, Set, Tuple

from . import journal, places

_MOST_NOTES = 20
_SEEDING = ("seed", "setstate", "set_state")

_seeded: Set[str] = set()
_noted: Set[Tuple[str, str, str]] = set()


def watch_random(module: Any) -> None:
    if not hasattr(module, "_inst"):
        return
    _watch_generator("random", module, module._inst)
    # Python seeds a forked child's generator afresh, whatever the parent did.
    os.register_at_fork(after_in_child=lambda: _seeded.discard("random"))
    construct = module.Random.__init__

    @functools.wraps(construct)
    def constructing(self: Any, x: Any = None) -> None:
        caller = sys._getframe(1)
        is_users = places.here() == f"{caller.f_code.co_filename}:{caller.f_lineno}"
        if x is None and is_users:
            _note("unseeded", "random")
        construct(self, x)

    module.Random.__init__ = constructing


def watch_numpy(module: Any) -> None:
    _watch_generator("numpy", module, module.mtrand._rand)
    # Where a new generator takes its entropy.
    bits: Any = getattr(module, "bit_generator", None)
    take = getattr(bits, "randbits", None)

    def taking(count: int) -> Any:
        # RandomState(seed), and a copy, take some too, and then overwrite it.
        caller = sys._getframe(1)
        code = linecache.getline(caller.f_code.co_filename, caller.f_lineno)
        is_copy = caller.f_globals.get("__name__") == "numpy.random._pickle"
        if not is_copy and not re.search(r"RandomState\((?!\s*(\)|None))", code):
            _note("unseeded", "numpy")
        return take(count)  # type: ignore[misc]

    if take is not None:
        bits.randbits = taking


def _watch_generator(source: str, module: Any, generator: Any) -> None:
    for name in module.__all__:
        function = getattr(module, name, None)
        if name in _SEEDING:
            wrapper = _seeding(source, function)
        elif getattr(function, "__self__", None) is generator and "state" not in name:
            wrapper = _drawing(source, function)
        else:
            continue
        wrapper.__module__, wrapper.__qualname__ = module.__name__, name  # So that it pickles.
        setattr(module, name, wrapper)


def _seeding(source: str, function: Any) -> Callable[..., Any]:
    @functools.wraps(function)
    def seed(*arguments: Any, **keywords: Any) -> Any:
        value = next(iter([*arguments, *keywords.values()]), None)
        (_seeded.discard if value is None else _seeded.add)(source)
        if isinstance(value, (int, float, str)) and not journal.is_worker():
            _note("seeded", source, digest=zlib.crc32(ascii(value).encode()))
        return function(*arguments, **keywords)

    return seed


def _drawing(source: str, function: Any) -> Callable[..., Any]:
    draws = 0

    @functools.wraps(function)
    def draw(*arguments: Any, **keywords: Any) -> Any:
        nonlocal draws
        if source not in _seeded:
            draws += 1
            if draws < 100 or draws % 100 == 0:  # Finding the line takes longer than a draw.
                _note("unseeded", source)
        return function(*arguments, **keywords)

    return draw


def _note(kind: str, source: str, **fields: Any) -> None:
    line, in_worker = places.here(), journal.is_worker()
    key = (f"{kind} {in_worker}", source, line)
    if key not in _noted and len(_noted) < _MOST_NOTES and not places.is_importing_a_library():
        _noted.add(key)
        journal.note(kind, source=source, line=line, in_worker=in_worker, **fields)
