"""Says where, and by how much, arrays differ."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samebits.running.runner.worker import Array

_HEAT_SIDE = 32


@dataclass(frozen=True)
class Difference:
    message: str
    index: tuple[int, ...] | None = None
    ulps: int | None = None


def digest(array: Array) -> str:
    return hashlib.sha256(array.tobytes()).hexdigest()


def in_bits(actual: Array, wanted: Array) -> Difference | None:
    if (actual.dtype, actual.shape) != (wanted.dtype, wanted.shape):
        return Difference(f"got {_kind(actual)}, expected {_kind(wanted)}")
    return _first(_bits(actual) != _bits(wanted), actual, wanted)


def beyond_rounding(actual: Array, reference: Array, tolerance: float) -> Difference | None:
    """Allows an element one rounding, and `tolerance` times the reference's largest magnitude."""
    if actual.shape != reference.shape:
        return Difference(f"got {_kind(actual)}, expected {_kind(reference)}")
    size = abs(reference.astype("float64"))
    allowed = epsilon(actual) / 2 * size + tolerance * size.max()
    with np.errstate(all="ignore"):
        close = abs(actual.astype("float64") - reference.astype("float64")) <= allowed
        return _first(~close, actual, reference.astype(actual.dtype))


def epsilon(array: Array) -> float:
    import ml_dtypes  # Slow to import.

    return 0 if array.dtype.kind in "biu" else float(ml_dtypes.finfo(array.dtype).eps)


def heat(results: Sequence[Array]) -> tuple[tuple[int, ...], ...]:
    """Percentages of elements that ever differ: by pixel for images, and else in reading order."""
    first = results[0]
    differs = np.zeros(first.shape, bool)
    for other in results:
        if (other.dtype, other.shape) == (first.dtype, first.shape):
            differs |= _bits(other) != _bits(first)
    if differs.ndim == 4:
        share = differs.mean(axis=(0, 3))
    elif differs.ndim == 2:
        share = differs.astype(float)
    else:
        side = min(_HEAT_SIDE, int(differs.size**0.5))
        share = np.reshape(
            [part.mean() for part in np.array_split(differs.ravel(), side**2)], (side, side)
        )
    for axis in (0, 1):
        parts = np.array_split(share, min(_HEAT_SIDE, share.shape[axis]), axis)
        share = np.stack([part.mean(axis) for part in parts], axis)
    return tuple(map(tuple, np.ceil(100 * share).astype(int).tolist()))


def _first(off: Array, actual: Array, wanted: Array) -> Difference | None:
    if not off.any():
        return None
    index = tuple(map(int, np.unravel_index(off.argmax(), off.shape)))
    got, expected = actual[index], wanted[index]
    is_nan = got != got or expected != expected
    ulps = None if is_nan else abs(_rank(actual, index) - _rank(wanted, index))
    distance = "" if ulps is None else f", {ulps} ulp{'s' * (ulps != 1)} apart"
    message = f"at {list(index)}, got {got!s}, expected {expected!s}{distance}"
    return Difference(f"{message}; {off.sum()} of {off.size} elements differ", index, ulps)


def _rank(array: Array, index: tuple[int, ...]) -> int:
    """Numbers a type's values in order."""
    if array.dtype.kind in "biu":
        return int(array[index])
    bits, sign = int(_bits(array)[index]), 1 << (8 * array.itemsize - 1)
    return sign - bits if bits >= sign else bits


def _bits(array: Array) -> Array:
    return array.view(f"u{array.itemsize}")


def _kind(array: Array) -> str:
    return f"{array.dtype.name}{list(array.shape)}"
