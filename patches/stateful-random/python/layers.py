"""Keras's random layers. Keras is another package, so they are found on the stack."""

import inspect
import itertools
import re
import traceback
from typing import Any, Iterator, Optional, Tuple

from tensorflow.python.eager import context

from . import seeding, switch

# In a seed's upper half, this and a layer's number. See reseeding_override.cc.
_OWNED = 0x5A3E << 48
_RANDOM_LAYER = re.compile(r"Random|Gaussian|Dropout")

_numbers = itertools.count()


def on_seeds(seeds: Tuple[Any, Any], op_seed: Any) -> Tuple[Any, Any]:
    """Eager ops with one seed share a generator, so twin layers would take turns at it."""
    if op_seed is None or not context.executing_eagerly() or not isinstance(seeds[0], int):
        return seeds
    layer = calling_layer() if switch.is_active("stateful-random") else None
    if layer is None:
        return seeds
    return _OWNED + (number_of(layer) % 2**16 << 32) + seeds[0], seeds[1]


def calling_layer() -> Any:
    """One of Keras 2's own random layers, or None."""
    for owner in _owners(None):
        if hasattr(owner, "trainable_weights"):
            kind = type(owner)
            return (
                owner
                if "keras" in kind.__module__ and _RANDOM_LAYER.search(kind.__name__)
                else None
            )
    return None


def calling_seed_generator() -> Any:
    """One of Keras 3's, or None."""
    return next((one for one in _owners("next") if type(one).__name__ == "SeedGenerator"), None)


def number_of(owner: Any) -> int:
    return int(vars(owner).setdefault("_samebits_number", next(_numbers)))


def reseed(model: Any, step: int) -> None:
    """Its layers' generators, which checkpoints leave out from Keras 2.7 on."""
    layers: Any = getattr(model, "_flatten_layers", tuple)()
    places = itertools.count()

    def seed_for(given: Optional[int]) -> int:
        own = f"number {next(places)}" if given is None else given
        return seeding.digest(f"{step} {own}") % 2**30

    for layer in layers:
        for generator in getattr(layer, "_seed_generators", ()):
            generator.state.assign([seed_for(generator._initial_seed), 0])
        if hasattr(layer, "_random_generator"):
            wrapper, given = layer._random_generator, getattr(layer, "seed", None)
            wrapper._maybe_init()
            if wrapper._generator is not None:
                wrapper._generator.reset_from_seed(seed_for(given) << 32)
            # It would count its traces, and a resumed run makes others.
            wrapper.make_legacy_seed = lambda given=given: given


def _owners(method: Optional[str]) -> Iterator[Any]:
    """The `self` of each caller, from the nearest."""
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if method in (None, frame.f_code.co_name) and frame.f_code.co_varnames[:1] == ("self",):
            yield frame.f_locals.get("self")
