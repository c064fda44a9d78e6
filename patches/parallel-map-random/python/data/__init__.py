"""Makes random ops in a dataset's function repeat, and lets that function stay parallel."""

from typing import Any, List

from .. import switch

PATCH = "parallel-map-random"


def is_active() -> bool:
    return switch.is_active(PATCH)


def on_config(config: Any) -> None:
    """Leaves one entry in its map of devices, so that it has only one serialized form.

    That form is in the key of a function's kernels. With two forms, each epoch of a serial map
    would draw from either of two generators.
    """
    if is_active() and config.device_count.get("CPU") == 1:
        del config.device_count["CPU"]  # One is the default.


def on_optimizations(names: List[str]) -> List[str]:
    return [name for name in names if name != "make_sloppy" or not is_active()]


def on_shard(dataset: Any, worker: Any) -> None:
    dataset._samebits_worker = worker


def on_dataset(dataset: Any, variant: Any) -> Any:
    """Gives the tensor that a new dataset stands for."""
    if not is_active():
        return variant
    from . import pipeline  # It imports this module.

    return pipeline.repeatable(dataset, variant)
