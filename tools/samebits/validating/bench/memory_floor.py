"""The memory floor: the time to read a call's input once, and write its output once."""

import functools
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from samebits.model.cases.shapes import Shape
from samebits.running.runner.inside import meters
from samebits.running.runner.worker import Array
from samebits.validating.bench.contenders import THREADS


def inputs(shape: Shape, arguments: Mapping[str, Any]) -> list[Array]:
    """The tensors whose values the op reads."""
    read = {name: value for name, value in arguments.items() if name not in shape.declared.unread}
    return _arrays(read)


def _arrays(value: object) -> list[Array]:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [array for part in parts for array in _arrays(part)]
    return [value] if isinstance(value, np.ndarray) else []


@dataclass(frozen=True)
class MemoryFloor:
    read: Array
    written: Array

    @classmethod
    def of(cls, tensors: Sequence[Array], output_bytes: int) -> "MemoryFloor":
        size = sum(tensor.nbytes for tensor in tensors)
        return cls(np.ones(size, "uint8"), np.ones(output_bytes, "uint8"))

    def seconds(self, budget: float) -> float:
        """On one thread or on all, whichever is faster."""
        with ThreadPoolExecutor(THREADS - 1) as pool:

            def shared() -> None:
                others = [pool.submit(self._sweep, i, THREADS) for i in range(1, THREADS)]
                self._sweep(0, THREADS)
                for other in others:
                    other.result()

            alone = functools.partial(self._sweep, 0, 1)
            return min(meters.seconds(action, budget / 2) for action in (alone, shared))

    def _sweep(self, part: int, parts: int) -> None:
        read, written = (
            array[part * len(array) // parts : (part + 1) * len(array) // parts]
            for array in (self.read, self.written)
        )
        read.max(initial=0)
        written.fill(0)
