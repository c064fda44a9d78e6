"""Watches a program from inside. It imports nothing of the program's before the program does."""

import importlib.util
import sys
from typing import Any, Callable, Dict

from . import journal, sources


class _AfterImport:
    """Calls a function with each of some modules, once that is imported."""

    def __init__(self, hooks: Dict[str, Callable[[Any], None]]) -> None:
        self._hooks = hooks

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self._hooks:
            return None
        hook = self._hooks.pop(name)  # So that the search below passes us by.
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._hooks[name] = hook
        if spec is not None and hasattr(spec.loader, "get_code"):
            execute = spec.loader.exec_module

            def execute_and_hook(module: Any) -> None:
                execute(module)
                if self._hooks.pop(name, None):
                    hook(sys.modules[name])

            spec.loader.exec_module = execute_and_hook
        return spec


def start() -> None:
    if not journal.FOLDER:
        return
    journal.note("started")
    hooks = {
        "random": sources.watch_random,
        "numpy.random": sources.watch_numpy,
        "tensorflow": _watch_tensorflow,
    }
    for name in hooks.keys() & sys.modules.keys():
        hooks.pop(name)(sys.modules[name])
    sys.meta_path.insert(0, _AfterImport(hooks))


def _watch_tensorflow(tf: Any) -> None:
    if hasattr(tf, "__version__") and not journal.is_worker():
        from . import callbacks, eager, sessions

        for part in (eager, sessions, callbacks):
            part.watch()
