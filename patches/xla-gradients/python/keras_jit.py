"""Keras 3 turns XLA off under determinism. It is another package, so it is found on the stack."""

import itertools
import sys
import traceback

from . import switch


def as_seen_by_caller(is_on: bool) -> bool:
    """With jit_compile="auto", its question comes from another function, and gets the truth."""
    if not (is_on and switch.is_active("xla-gradients")):
        return is_on
    callers = itertools.islice(traceback.walk_stack(sys._getframe(2)), 2)
    return [frame.f_code.co_name for frame, _ in callers] != ["model_supports_jit", "jit_compile"]
