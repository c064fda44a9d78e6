"""How large a difference is, from the tensors that two closely watched runs kept."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samebits.diagnosing.rerun.events import Cause
from samebits.diagnosing.rerun.runs import Run


@dataclass(frozen=True)
class TensorDifference:
    elements: int
    differing: int
    largest: float | None  # Of the differences, if they are finite.
    magnitude: float | None  # Of the largest element.


@dataclass(frozen=True)
class Sizes:
    input_shapes: Sequence[tuple[int, ...]] = ()
    shape: tuple[int, ...] | None = None
    difference: TensorDifference | None = None


def measure(cause: Cause, runs: Sequence[Run]) -> Sizes:
    def load(digests: Sequence[str]) -> list[np.ndarray]:
        paths = ([run.folder / f"{digest}.npy" for run in runs] for digest in digests)
        kept = (next((path for path in own if path.exists()), None) for own in paths)
        return [np.load(path, mmap_mode="r") for path in kept if path]

    shapes = [array.shape for array in load(cause.event.inputs)]
    pair = load(cause.digests or ())
    if len(pair) < 2 or pair[0].shape != pair[1].shape or pair[0].dtype.kind == "S":
        return Sizes(shapes, pair[0].shape if pair else None)
    ours, theirs = (array.astype(np.result_type(array, "float64")) for array in pair)
    with np.errstate(all="ignore"):
        differs = (ours != theirs) & ((ours == ours) | (theirs == theirs))
        extremes = (abs(own).max(initial=0) for own in ((ours - theirs)[differs], ours))
        largest, magnitude = (float(own) if np.isfinite(own) else None for own in extremes)
    difference = TensorDifference(ours.size, int(differs.sum()), largest, magnitude)
    return Sizes(shapes, pair[0].shape, difference)
