"""Runs code after an import. The add-on loads this in every Python, so it imports little."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


class AfterImport:
    """A finder for `sys.meta_path`, which lets the others do the finding."""

    def __init__(self, is_wanted: Callable[[str], object], act: Callable[[Any], None]) -> None:
        self._is_wanted = is_wanted
        self._act = act
        self._asking: set[str] = set()  # The others may ask us in turn.

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name in self._asking or not self._is_wanted(name):
            return None
        self._asking.add(name)
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec: Any = next(filter(None, (f.find_spec(name, path, target) for f in finders)), None)
        finally:
            self._asking.discard(name)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec.loader, self._act)
        return spec


class _Loader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, loader: Any, act: Callable[[Any], None]) -> None:
        self._loader = loader
        self._act = act

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: Any) -> None:
        name = module.__name__
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._act(sys.modules.get(name, module))  # It may have replaced itself.
