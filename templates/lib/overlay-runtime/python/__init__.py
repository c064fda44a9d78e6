"""Internal: what samebits added to this wheel.

With the switch off this must be the stock wheel, so a failure to load is kept
until determinism is asked for. The `on_*` hooks are called from TensorFlow's
own modules, at the places where that first becomes visible.
"""

import os
from typing import Any, Optional

from . import bypasses, contents, library, switch
from .library import tallies, use_instruction_set

__all__ = ["tallies", "use_instruction_set"]

_XLA_CHANGES = {"stateful-random": "samebits_seed_xla", "xla-gradients": "samebits_mend_xla"}

ops_have_run = False


def on_import() -> None:
    library.load()


def on_enable() -> None:
    library.raise_if_broken()
    switch.skipped()
    switch.set_by_call(True)
    _check()


def on_disable() -> None:
    switch.set_by_call(False)


def on_first_op(jit: Optional[bool]) -> None:
    _start()
    _check(jit)


def on_session_run(config: Any) -> None:
    _start()
    _check(config is not None and config.graph_options.optimizer_options.global_jit_level > 0)


def on_trace(jit: Optional[bool]) -> None:
    _check(jit)


def _start() -> None:
    """TensorFlow reads its settings once, before it makes a kernel, and so do we."""
    global ops_have_run
    if not ops_have_run:
        library.leave_to_stock(switch.settle_skips())
        bypasses.look_at_process()
        ops_have_run = True


def _check(jit: Optional[bool] = None) -> None:
    # These are read at the first convolution.
    if switch.is_on() and any(os.environ.get(n) != v for n, v in contents.CUDNN.items()):
        os.environ.update(contents.CUDNN)
    for patch, function in _XLA_CHANGES.items():
        if patch in contents.PATCHES and switch.is_active(patch):
            library.call(function)
    if jit:
        bypasses.seen.add("XLA")
    if (library.failure is not None or bypasses.unreported()) and switch.is_on():
        library.raise_if_broken()
        bypasses.report()
