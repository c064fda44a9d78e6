"""Runs code after an import. The add-on loads this in every Python, so it imports little."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


class AfterImport:
    """A finder for `sys.meta_path`, which lets those after it do the finding."""

    def __init__(self, is_wanted: Callable[[str], object], act: Callable[[Any], None]) -> None:
        self._is_wanted = is_wanted
        self._act = act

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if not self._is_wanted(name):
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (one.find_spec(name, path, target) for one in later if hasattr(one, "find_spec"))
        spec: Any = next(filter(None, specs), None)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            execute = spec.loader.exec_module

            def execute_and_act(module: Any) -> None:
                execute(module)
                # A loader may serve other modules too, and this one may have replaced itself.
                if module.__name__ == name:
                    self._act(sys.modules.get(name, module))

            spec.loader.exec_module = execute_and_act
        return spec
