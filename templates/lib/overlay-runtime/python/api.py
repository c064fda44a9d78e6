"""Adds tf.determinism to TensorFlow's public modules."""

import re
import sys
from typing import Any

from .imports import AfterImport

# `import tensorflow.compat.v1` runs that module's file again, so there may be copies to come.
_ROOTS = re.compile(r"tensorflow(_core)?((\._api\.v\d)?(\.compat\.v\d)+)?")
_CONFIGS = re.compile(r"tensorflow(_core)?(\._api\.v\d)?(\.compat\.v\d)*\.config\.experimental")


def publish(determinism: Any) -> None:
    def add_module(root: Any) -> None:
        root.determinism = determinism

    def add_call(config: Any) -> None:
        if not hasattr(config, "enable_op_determinism"):
            config.enable_op_determinism = determinism.enable_op_determinism

    sys.modules["tensorflow.determinism"] = determinism
    for names, add in ((_ROOTS, add_module), (_CONFIGS, add_call)):
        for name in filter(names.fullmatch, list(sys.modules)):
            add(sys.modules[name])
        sys.meta_path.insert(0, AfterImport(names.fullmatch, add))
