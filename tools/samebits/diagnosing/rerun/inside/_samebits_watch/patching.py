"""Puts our functions in the place of built-in ones."""

import functools
import gc
from typing import Any, Callable


class _StandIn:
    """As a built-in function does, it pickles by name, and a class does not bind it."""

    autograph_info__ = None  # So AutoGraph leaves it as it is.

    def __init__(self, module: Any, name: str, function: Callable[..., Any]) -> None:
        self._name, self._original, self._function = name, getattr(module, name), function
        functools.update_wrapper(self, self._original, updated=())
        self.__module__ = module.__name__

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._function(self._original, *arguments, **keywords)

    def __reduce__(self) -> str:
        return self._name

    # shutil looks for os.open in os.supports_dir_fd.
    def __eq__(self, other: object) -> bool:
        return other is self or other is self._original

    def __hash__(self) -> int:
        return hash(self._original)


def intercept(module: Any, name: str, function: Callable[..., Any]) -> None:
    """`function` gets the original before the arguments. Its caller is two frames up."""
    if hasattr(module, name):
        setattr(module, name, _StandIn(module, name, function))


def set_method(kind: type, name: str, method: Any) -> None:
    """Even on a type that is written in C, which keeps its identity."""
    import ctypes

    gc.get_referents(kind.__dict__)[0][name] = method
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
