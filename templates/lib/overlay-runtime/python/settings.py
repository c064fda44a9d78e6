"""Follows the switch, at the places where TensorFlow would first act on it."""

import os
from typing import Any, Optional

from . import bypasses, contents, library, switch

_XLA_CHANGES = {"stateful-random": "samebits_seed_xla", "xla-gradients": "samebits_mend_xla"}

ops_have_run = False


def on_enable() -> None:
    switch.skipped()
    switch.set_by_call(True)
    check()


def on_disable() -> None:
    switch.set_by_call(False)


def on_eager_op(context: Any) -> None:
    if context._context_handle is None:
        _settle()
        check(context._optimizer_jit)


def on_session_run(config: Any) -> None:
    _settle()
    check(config is not None and config.graph_options.optimizer_options.global_jit_level > 0)


def check(jit: Optional[bool] = None) -> None:
    # These are read at the first convolution.
    if switch.is_on() and any(os.environ.get(n) != v for n, v in contents.CUDNN.items()):
        os.environ.update(contents.CUDNN)
    for patch, function in _XLA_CHANGES.items():
        if patch in contents.PATCHES and switch.is_active(patch):
            library.call(function)
    if jit:
        bypasses.seen.add("XLA")
    if bypasses.unreported() and switch.is_on():
        bypasses.report()


def _settle() -> None:
    """TensorFlow reads its settings once, before it makes a kernel, and so do we."""
    global ops_have_run
    if not ops_have_run:
        library.leave_to_stock(switch.settle_skips())
        bypasses.look_at_process()
        ops_have_run = True
