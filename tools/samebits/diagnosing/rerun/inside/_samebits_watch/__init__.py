"""Watches a program from inside. It imports nothing of the program's before the program does."""

import importlib.util
import sys
from typing import Any, Callable, Dict

from . import clocks, draws, journal, names, writes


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
    journal.begin()
    for part in (names, clocks, writes):
        part.watch()
    hooks = {
        "datetime": clocks.watch_datetime,
        "uuid": clocks.watch_uuid,
        "tempfile": names.watch_tempfile,
        "h5py": writes.watch_h5py,
        "random": draws.watch_random,
        "numpy.random": draws.watch_numpy,
        "tensorflow": _watch_tensorflow,
    }
    for name in hooks.keys() & sys.modules.keys():
        hooks.pop(name)(sys.modules[name])
    sys.meta_path.insert(0, _AfterImport(hooks))


def _watch_tensorflow(tf: Any) -> None:
    if hasattr(tf, "__version__"):
        from tensorflow.python.lib.io import file_io

        from . import callbacks, configuration, datasets, eager, graphs, sessions

        for part in (configuration, eager, sessions, callbacks, datasets):
            part.watch()
        if journal.IS_CLOSE or journal.SETTINGS.get("serial_loops"):
            graphs.watch()
        if hasattr(file_io, "_pywrap_file_io"):
            writes.watch_gfile(file_io._pywrap_file_io)
