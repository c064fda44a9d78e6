"""Internal: samebits' runtime. It is the same in a +det wheel, a source build and the add-on."""

import importlib

from . import api, contents, hooks, library, refusal, settings
from .library import tallies, use_instruction_set

__all__ = ["start", "tallies", "use_instruction_set"]

_has_started = False


def start() -> None:
    """Call it once TensorFlow's modules are imported, and before any op runs."""
    global _has_started
    if _has_started:  # TensorFlow is being reloaded.
        return
    _has_started = True
    try:
        install = hooks.prepare(contents.HOOKS)
        library.load()
    except (hooks.MissingTargetError, OSError) as error:
        refusal.refuse(f"{error}. Reinstall TensorFlow and samebits' wheel")
        return
    install()
    if contents.HAS_API:
        api.publish(importlib.import_module(".determinism", __name__))
    settings.follow_portable_variable()  # A worker that only serves has no first op.
