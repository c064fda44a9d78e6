"""Watches what Python gives TensorFlow when it is called back, as by a dataset's generator."""

import itertools
from typing import Any

from tensorflow.python.ops import script_ops
from tensorflow.python.util import nest

from . import journal, values

_MOST_CALLS = 100_000


def watch() -> None:
    call, numbers = script_ops.FuncRegistry.__call__, itertools.count()

    def calling(self: Any, token: Any, device: Any, arguments: Any) -> Any:
        results = call(self, token, device, arguments)
        if journal.IS_CLOSE and next(numbers) < _MOST_CALLS:
            given, returned = _digest(arguments), _digest(results)
            journal.note("callback", file="callbacks", call=f"{token} {given}", result=returned)
        return results

    script_ops.FuncRegistry.__call__ = calling


def _digest(structure: Any) -> str:
    parts = nest.flatten(structure)
    is_handle = [
        str(getattr(part, "dtype", "")).endswith(("resource'>", "variant'>")) for part in parts
    ]
    return "".join(values.digest(part) for part, skip in zip(parts, is_handle) if not skip)
