"""Makes random ops in a dataset's function repeat, and lets that function stay parallel."""

from typing import Any

from .. import switch

PATCH = "parallel-map-random"


def is_active() -> bool:
    return switch.is_active(PATCH)


def on_dataset(dataset: Any, variant: Any) -> Any:
    """Gives the tensor that a new dataset stands for."""
    if not is_active():
        return variant
    from . import rebuild  # It imports the module that calls this.

    return rebuild.repeatable(dataset, variant)


def on_iterator(dataset: Any) -> Any:
    """Gives what must be saved with the new iterator, or None."""
    if not is_active():
        return None
    from . import iterators

    return iterators.align(dataset)
