"""Digests of arrays, which ops count, and the few arrays that are kept whole."""

import hashlib
import os
import re
from typing import Any, Iterable, List, Sequence, Tuple

import numpy as np

from . import journal

# TensorFlow's numbers for its types.
STRING, RESOURCE, VARIANT = 7, 20, 21
OPAQUE = ""  # The digest of a handle or a variant.

# Clocks, logs and file names differ, and training does not depend on them.
_IGNORED = re.compile(r"Timestamp|.*Summary.*|Print.*|Assert|Save.*|Debug.*|NoOp")
_KEEPS_ITS_INPUTS = re.compile(r"(Assign|Resource|LookupTable|TensorList).*|.*Dataset.*")
_LONGEST_PATH = 4096
_MOST_KEPT_BYTES = 1 << 30
_MOST_KEPT_ARRAYS = 1000

_kept = [0, 0]


def digest(value: Any) -> str:
    array = np.asarray(value)
    is_text = array.dtype.kind in "OSU"
    own = hashlib.sha1(f"{'S' if is_text else array.dtype.char}{array.shape}".encode())
    if is_text:
        own.update(ascii(_without_folders(array.reshape(-1).tolist())).encode())
    else:
        own.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return own.hexdigest()[:16]


def _without_folders(texts: List[Any]) -> List[Any]:
    """A path may be a temporary one. What is read from it or written there is what counts."""
    first = texts[0] if texts else None
    if not isinstance(first, (str, bytes)) or len(first) > _LONGEST_PATH:
        return texts
    path = os.fsdecode(first)
    if "\0" in path or not (os.path.isdir(os.path.dirname(path)) or os.path.exists(path)):
        return texts
    return [os.path.basename(str(text)) for text in texts] if len(texts) > 1 else []


def is_ignored(op: str) -> bool:
    return bool(_IGNORED.fullmatch(op))


def counts(op: str, output_types: Iterable[int]) -> bool:
    if is_ignored(op):
        return False
    gives_numbers = any(kind not in (STRING, RESOURCE, VARIANT) for kind in output_types)
    return gives_numbers or bool(_KEEPS_ITS_INPUTS.fullmatch(op))


def settings(attributes: Iterable[Tuple[str, Any]]) -> str:
    """An op's numeric attributes. Its others hold names, which may differ to no effect."""
    numbers = []
    for name, value in attributes:
        parts = value if isinstance(value, (list, tuple)) else [value]
        if parts and all(isinstance(part, (int, float)) for part in parts):
            numbers.append(f"{name}={','.join(str(part + 0) for part in parts)}")
    return " ".join(sorted(numbers))


def is_in_focus(op: str, line: str) -> bool:
    return journal.SETTINGS.get("focus") == [op, line]


def keep(digests: Sequence[str], arrays: Sequence[Any]) -> None:
    """Those of the op in focus, so that the size of a difference can be told."""
    for name, value in zip(digests, arrays):
        path = os.path.join(journal.FOLDER, f"{name}.npy")
        if name == OPAQUE or os.path.exists(path):
            continue
        array = np.asarray(value)
        if array.dtype.kind in "OSU":
            array = np.zeros(array.shape, "S1")
        elif array.dtype.kind not in "biufc" or array.dtype.name == "bfloat16":
            array = array.astype(np.float32)
        _kept[:] = _kept[0] + 1, _kept[1] + array.nbytes
        if _kept[0] <= _MOST_KEPT_ARRAYS and _kept[1] <= _MOST_KEPT_BYTES:
            np.save(path, array)
