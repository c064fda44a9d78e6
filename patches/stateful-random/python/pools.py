"""A fractional max pool with no seed now repeats, so stock need not refuse it."""

import sys

from . import switch


def as_seen_by_caller(is_on: bool) -> bool:
    """The caller of TensorFlow's own question is two frames up."""
    is_pool = is_on and sys._getframe(2).f_code.co_name.startswith("fractional_max_pool")
    return is_on and not (is_pool and switch.is_active("stateful-random"))
