"""What stands in for a runtime that cannot work: TensorFlow is stock, and determinism an error.

This must suit versions that samebits has never seen, so it leans on very little of them.
"""

import logging
from types import ModuleType
from typing import Any, NoReturn

from . import api, hooks, switch
from .hooks import Hook

_FIRST_OPS = [
    Hook("tensorflow.python.eager.context", "Context.ensure_initialized", "refusal.check"),
    Hook("tensorflow.python.client.session", "BaseSession._do_call", "refusal.check"),
    Hook(
        "tensorflow.python.client.session",
        "BaseSession._make_callable_from_options",
        "refusal.check",
    ),
]
_CALLS = [
    Hook("tensorflow.python.framework.config", "enable_op_determinism", "refusal.fail"),
    Hook("tensorflow.python.framework.config", "disable_op_determinism", "settings.on_disable"),
]
_API = ["enable", "enable_op_determinism", "keras_callback", "set_step", "status"]

_message = ""


def refuse(problem: str) -> None:
    """`problem` is a cause, and then a remedy."""
    global _message
    _message = f"samebits' deterministic kernels did not load: {problem}, or turn determinism off."
    determinism = ModuleType("tensorflow.determinism")
    vars(determinism).update(dict.fromkeys(_API, fail))
    api.publish(determinism)
    missed = [hook for hook in [*_FIRST_OPS, *_CALLS] if not _try(hook)]
    # Old versions lack the calls, and have just been given ours.
    if set(missed) - set(_CALLS):
        logging.getLogger("tensorflow").warning("%s", _message)


def fail(*_: Any, **__: Any) -> NoReturn:
    raise RuntimeError(_message)


def check() -> None:
    if switch.is_on():
        fail()


def _try(hook: Hook) -> bool:
    try:
        hooks.prepare([hook])()
    except hooks.MissingTargetError:
        return False
    return True
