"""Notes each path that the program is about to write, and what was there before."""

import builtins
import io
import os
from contextlib import suppress
from typing import Any, Callable, Set

from . import journal, patching

_noted: Set[str] = set()


def note(path: Any, appends: bool = False) -> None:
    with suppress(OSError, TypeError, ValueError):  # The program's own call will say what is wrong.
        _note(os.path.realpath(os.fsdecode(path)), appends)


def _note(whole: str, appends: bool) -> None:
    if whole in _noted or whole.startswith((journal.FOLDER, "/dev/", "/proc/")):
        return
    _noted.add(whole)
    new, absent = [], whole
    while not os.path.lexists(absent):
        new.append(absent)
        absent = os.path.dirname(absent)
    start = os.path.getsize(whole) if appends and os.path.isfile(whole) else 0
    journal.note("write", file="writes", path=whole, new=new, start=start)


def watch() -> None:
    def opening(original: Callable[..., Any], file: Any, *rest: Any, **keywords: Any) -> Any:
        mode = str(rest[0] if rest else keywords.get("mode", "r"))
        if set(mode) & set("wxa+"):
            note(file, "a" in mode)
        return original(file, *rest, **keywords)

    def opening_raw(
        original: Callable[..., Any], path: Any, flags: int, *rest: Any, **more: Any
    ) -> Any:
        if flags & (os.O_WRONLY | os.O_RDWR) and more.get("dir_fd") is None:
            note(path, bool(flags & os.O_APPEND))
        return original(path, flags, *rest, **more)

    patching.intercept(io, "open", opening)
    builtins.open = io.open
    patching.intercept(os, "open", opening_raw)
    _watch_argument(os, mkdir=0, rename=1, replace=1)


def watch_h5py(module: Any) -> None:
    construct = module.File.__init__

    def constructing(self: Any, name: Any, mode: Any = None, *rest: Any, **keywords: Any) -> None:
        if mode != "r":
            note(name)
        construct(self, name, *([] if mode is None and not rest else [mode]), *rest, **keywords)

    module.File.__init__ = constructing


def watch_gfile(module: Any) -> None:
    _watch_argument(module, CreateDir=0, RecursivelyCreateDir=0, RenameFile=1, CopyFile=1)
    construct = module.WritableFile.__init__

    def constructing(self: Any, path: Any, mode: Any, *rest: Any) -> None:
        note(path, "a" in os.fsdecode(mode))
        construct(self, path, mode, *rest)

    module.WritableFile.__init__ = constructing


def _watch_argument(module: Any, **places: int) -> None:
    def noting(place: int) -> Callable[..., Any]:
        def call(original: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
            if len(arguments) > place and not any(
                keywords.get(k) for k in ("dir_fd", "dst_dir_fd")
            ):
                note(arguments[place])
            return original(*arguments, **keywords)

        return call

    for name, place in places.items():
        patching.intercept(module, name, noting(place))
