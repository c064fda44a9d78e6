"""Keras compiles a grouped convolution with XLA, since stock's CPU kernels lack its gradients."""

from typing import Any

from . import switch

_NAMES = ("_conv_xla", "_jit_compiled_convolution_op")


def on_trace(function: Any) -> None:
    if switch.is_portable and getattr(function._python_function, "__name__", "") in _NAMES:
        function._jit_compile = None
