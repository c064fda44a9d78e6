"""Whether determinism is on, and which patches the user has turned off."""

import os
from typing import FrozenSet, Optional

from . import contents

SKIP = "TF_DETERMINISM_SKIP"
PORTABLE = "TF_DETERMINISM_PORTABLE"

is_portable = False

_set_by_call: Optional[bool] = None
_settled_skips: Optional[FrozenSet[str]] = None


def is_on() -> bool:
    if _set_by_call is not None:
        return _set_by_call
    # Asking TensorFlow would make it cache the variable earlier than stock does.
    return is_set("TF_DETERMINISTIC_OPS") or is_set(PORTABLE)


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true")


def set_by_call(on: bool) -> None:
    global _set_by_call
    _set_by_call = on


def is_active(patch: str) -> bool:
    return is_on() and patch not in skipped()


def skipped() -> FrozenSet[str]:
    if _settled_skips is not None:
        return _settled_skips
    names = named_skips()
    for name in sorted(names - contents.PATCHES.keys()):
        what = "is compiled into" if name in contents.BUILT_IN else "is not a patch of"
        raise ValueError(
            f"{SKIP} names {name[:80]!r}, which {what} this wheel. "
            f"It can turn off: {', '.join(contents.PATCHES)}."
        )
    return names


def named_skips() -> FrozenSet[str]:
    return frozenset(name.strip() for name in os.environ.get(SKIP, "").split(",")) - {""}


def settle_skips() -> FrozenSet[str]:
    """From here on the variable is not read, since a kernel that exists is not replaced."""
    global _settled_skips
    _settled_skips = skipped()
    return _settled_skips
