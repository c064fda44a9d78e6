"""Keras 3 turns XLA off under determinism. It is another package, so it is found on the stack."""

import inspect
import itertools
import traceback

from . import switch


def is_vetoing_an_explicit_choice() -> bool:
    """With jit_compile="auto", its question comes from another function, and gets the truth."""
    callers = itertools.islice(traceback.walk_stack(inspect.currentframe()), 2, 4)
    names = [frame.f_code.co_name for frame, _ in callers]
    return names == ["model_supports_jit", "jit_compile"] and switch.is_active("xla-gradients")
