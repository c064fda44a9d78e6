"""Follows the switch, at the places where TensorFlow would first act on it."""

import importlib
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
    if switch.is_portable:
        raise RuntimeError("Portable mode lasts for the whole process, and needs determinism on.")
    switch.set_by_call(False)


def on_eager_op(context: Any) -> None:
    if context._context_handle is None:
        _settle()
        check(context._optimizer_jit)


def on_session_run(config: Any) -> None:
    _settle()
    check(config is not None and config.graph_options.optimizer_options.global_jit_level > 0)


def check(jit: Optional[bool] = None) -> None:
    follow_portable_variable()
    # These are read at the first convolution.
    if switch.is_on() and any(os.environ.get(n) != v for n, v in contents.CUDNN.items()):
        os.environ.update(contents.CUDNN)
    for patch, function in _XLA_CHANGES.items():
        if patch in contents.PATCHES and switch.is_active(patch):
            library.call(function)
    if jit:
        bypasses.seen.add("XLA")
    if bypasses.unreported() and switch.is_on() and not switch.is_portable:
        bypasses.report()


def go_portable() -> None:
    if switch.is_portable:
        return
    try:
        if not contents.HAS_PORTABLE_MODE:
            raise OSError("it needs TensorFlow 2.3, or 2.15 or newer")
        if ops_have_run:
            raise OSError("TensorFlow has already run ops. Turn it on first")
        if switch.skipped():
            raise OSError(f"it needs every patch. Unset {switch.SKIP}")
        library.override("samebits_go_portable")
    except OSError as error:
        raise RuntimeError(f"Portable mode cannot start: {error}.") from None
    switch.is_portable = True
    switch.settle_skips()
    os.environ.update({"TF_DETERMINISTIC_OPS": "1", switch.PORTABLE: "1"})
    config = importlib.import_module("tensorflow.python.framework.config")
    getattr(config, "enable_op_determinism", on_enable)()


def follow_portable_variable() -> None:
    if not switch.is_portable and switch.is_set(switch.PORTABLE):
        go_portable()


def _settle() -> None:
    """TensorFlow reads its settings once, before it makes a kernel, and so do we."""
    global ops_have_run
    if not ops_have_run:
        follow_portable_variable()
        library.leave_to_stock(switch.settle_skips())
        bypasses.look_at_process()
        ops_have_run = True
