"""Notes, for the first draws at each line, the state that their generator started from."""

import functools
import hashlib
import os
import sys
import threading
import types
from contextlib import suppress
from typing import Any, Callable, Dict, Optional, Set, Tuple

from . import journal, patching, places

_DRAWS_A_LINE = 20
_MOST_NOTES = 5000
_SEEDING = ("seed", "setstate", "set_state")
# random's own methods call getrandbits for each element.
_NO_DRAWS = ("getstate", "get_state", "spawn", "getrandbits")
_INTERNAL = ("random", "tempfile", __name__)


class _Generator:
    """What is known of one since it was last seeded. Holding it keeps its id its own."""

    def __init__(self, generator: Any, seeded_at: str = "") -> None:
        self.generator, self.seeded_at = generator, seeded_at
        self.origin: Optional[str] = None
        self.threads: Set[int] = set()


_generators: Dict[int, _Generator] = {}
_counts: Dict[Tuple[int, int, int], int] = {}
_notes = 0


def watch_random(module: Any) -> None:
    def state(generator: Any) -> bytes:
        if isinstance(generator, module.SystemRandom):
            return os.urandom(8)
        return ascii(module._random.Random.getstate(generator)).encode()

    def forget() -> None:
        """Python seeds a forked child's generator afresh, whatever the parent did."""
        _counts.clear()
        _generators.pop(id(module._inst), None)

    if hasattr(module, "_inst"):
        _watch("random", module, module._inst, {module.Random: state})
        os.register_at_fork(after_in_child=forget)


def watch_numpy(module: Any) -> None:
    def plain(state: Any) -> bytes:
        """The same in every version of NumPy, for a record's sake."""
        if isinstance(state, dict):
            state = [state["state"]] if "bit_generator" in state else [*state.values()]
        if isinstance(state, (list, tuple)):
            return b" ".join(map(plain, state))
        return state.tobytes() if hasattr(state, "tobytes") else ascii(state).encode()

    states = {module.RandomState: lambda generator: plain(generator.__getstate__())}
    if hasattr(module, "Generator"):
        states[module.Generator] = lambda generator: plain(generator.bit_generator.state)
    _watch("numpy", module, module.mtrand._rand, states)


def _watch(
    source: str, module: Any, shared: Any, states: Dict[Any, Callable[[Any], bytes]]
) -> None:
    for kind, state in states.items():
        for name in dir(kind):
            method = getattr(kind, name)
            if callable(method) and not name.startswith("_") and name not in _NO_DRAWS:
                own: Any = _seeding(method) if name in _SEEDING else _drawing(source, method, state)
                patching.set_method(
                    kind, name, _named(own, kind.__module__, f"{kind.__name__}.{name}")
                )
    # The module's functions are methods of one generator, which were bound before.
    for name in module.__all__:
        function = getattr(module, name, None)
        if getattr(function, "__self__", None) is shared:
            bound = getattr(shared, function.__name__)  # type: ignore[union-attr]
            is_built_in = isinstance(function, types.BuiltinMethodType)
            setattr(
                module, name, _named(_plain(bound), module.__name__, name) if is_built_in else bound
            )


def _named(function: Any, module: str, name: str) -> Any:
    """So that it pickles by that name, and AutoGraph leaves it as it is."""
    function.__module__, function.__qualname__, function.autograph_info__ = module, name, None
    return function


def _plain(method: Any) -> Callable[..., Any]:
    """A copy of a Python method would have a copy of the generator, unlike a built-in one's."""

    @functools.wraps(method)
    def plain(*arguments: Any, **keywords: Any) -> Any:
        return method(*arguments, **keywords)

    return plain


def _seeding(method: Any) -> Callable[..., Any]:
    @functools.wraps(method)
    def seed(self: Any, *arguments: Any, **keywords: Any) -> Any:
        has_seed = next(iter([*arguments, *keywords.values()]), None) is not None
        if id(self) in _generators or len(_generators) < _MOST_NOTES:
            _generators[id(self)] = _Generator(self, places.here() if has_seed else "")
        return method(self, *arguments, **keywords)

    return seed


def _drawing(source: str, method: Any, state: Callable[[Any], bytes]) -> Callable[..., Any]:
    @functools.wraps(method)
    def draw(self: Any, *arguments: Any, **keywords: Any) -> Any:
        caller = places.caller(1)
        if caller.f_code.co_name == "plain" and caller.f_globals is globals():
            caller = places.caller(2)
        place = (id(caller.f_code), caller.f_lasti, threading.get_ident())
        count = _counts[place] = _counts.get(place, 0) + 1
        if count <= _DRAWS_A_LINE and caller.f_globals.get("__name__") not in _INTERNAL:
            with suppress(Exception):  # A subclass may keep its state in its own way.
                _note(source, self, state, places.is_users(caller.f_code.co_filename))
        return method(self, *arguments, **keywords)

    return draw


def _note(source: str, generator: Any, state: Callable[[Any], bytes], is_direct: bool) -> None:
    global _notes
    if _notes >= _MOST_NOTES or places.is_importing_a_library():
        return
    _notes += 1
    known = _generators.setdefault(id(generator), _Generator(generator))
    known.origin = known.origin or hashlib.sha1(state(generator)).hexdigest()[:16]
    # Only a thread that is still in Python's code can get there first.
    rivals = known.threads - {threading.get_ident(), threading.main_thread().ident}
    known.threads.add(threading.get_ident())
    journal.note(
        "draw",
        file="draws",
        source=source,
        line=places.here(),
        origin=known.origin,
        seeded_at=known.seeded_at,
        is_direct=is_direct,
        in_worker=journal.is_worker(),
        in_threads=bool(rivals & sys._current_frames().keys()),
    )
