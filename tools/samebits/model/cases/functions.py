"""Calls the functions in a patch's cases.py."""

import functools
import hashlib
import inspect
import runpy
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from samebits.base import documents
from samebits.base.errors import InputError
from samebits.model.cases.declaration import Values


def find(folder: Path, name: str) -> Callable[..., Any]:
    names = _names_in(folder / "cases.py")
    if not callable(names.get(name)):
        raise InputError(
            f"{folder / 'cases.toml'}: cases.py has no function {name}."
            + documents.suggest(name, list(names))
        )
    return names[name]  # type: ignore[no-any-return]


def require_sizes(folder: Path, name: str, tables: Iterable[Values]) -> None:
    parameters = [*inspect.signature(find(folder, name)).parameters.values()][2:]
    if any(one.kind == one.VAR_KEYWORD for one in parameters):
        return
    known = [one.name for one in parameters]
    for size in (size for sizes in tables for size in sizes if size not in known):
        raise InputError(
            f"{folder / 'cases.toml'}: {name} in cases.py takes no size '{size}'."
            + documents.suggest(size, known),
            f"It takes: {', '.join(known) or 'none'}.",
        )


def call(folder: Path, name: str, case: str, /, *arguments: object, **keywords: object) -> Any:
    try:
        return find(folder, name)(*arguments, **keywords)
    except (TypeError, ValueError, LookupError, NameError, AttributeError) as error:
        raise InputError(f"{folder / 'cases.py'}: {name}, for {case}: {error!r}") from None


def draw(folder: Path, name: str, case: str, dtype: str, sizes: Values) -> dict[str, Any]:
    """The same for every wheel, process and device, and different for every case."""
    import ml_dtypes  # Here, because importing it takes most of a second.

    rng = np.random.RandomState(list(hashlib.sha256(case.encode()).digest()))
    element = np.dtype(ml_dtypes.bfloat16 if dtype == "bfloat16" else dtype)
    return {**call(folder, name, case, rng, element, **sizes)}


@functools.cache
def _names_in(path: Path) -> dict[str, Any]:
    try:
        return runpy.run_path(str(path))
    except Exception as error:
        raise InputError(f"{path}: {error!r}") from None
