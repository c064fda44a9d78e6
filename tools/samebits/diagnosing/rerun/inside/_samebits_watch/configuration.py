"""Describes how TensorFlow is set up, and narrows our own kernels' vectors if asked."""

import os
import sys
from typing import Any, Dict

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context
from tensorflow.python.framework import config

from . import journal


def watch() -> None:
    journal.before_exit.append(_describe)
    ours = sys.modules.get("tensorflow.python._samebits")
    if journal.SETTINGS.get("isa") and hasattr(ours, "use_instruction_set") and _status():
        ours.use_instruction_set(journal.SETTINGS["isa"])  # type: ignore[union-attr]


def _status() -> Any:
    try:
        return tf.determinism.status()
    except (AttributeError, RuntimeError):  # There is none, or it is for another TensorFlow.
        return None


def _describe() -> None:
    is_on = os.environ.get("TF_DETERMINISTIC_OPS", "").lower() in ("1", "true")
    is_on = is_on or getattr(config, "is_op_determinism_enabled", bool)()
    ours, runtime = _status(), context.context()
    more: Dict[str, Any] = {"active": ours.patches, "skipped": ours.skipped} if ours else {}
    asked = runtime.intra_op_parallelism_threads or os.environ.get("TF_NUM_INTRAOP_THREADS")
    journal.note(
        "tensorflow",
        version=tf.__version__,
        python=sys.version.split()[0],
        numpy=np.__version__,
        threads=str(asked or len(os.sched_getaffinity(0))),
        gpus=sum(one.device_type == "GPU" for one in runtime._physical_devices or ()),
        is_on=is_on,
        is_ours=bool(ours),
        is_portable=bool(getattr(ours, "portable", False)),
        **more,
    )
