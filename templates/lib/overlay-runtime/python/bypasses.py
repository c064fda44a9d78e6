"""What can replace an op before any kernel is chosen for it."""

import logging
import os
import re
import sys
from typing import List, Set

from . import contents

_REMEDIES = {
    "XLA": "Turn off jit compilation to be sure that they run.",
    "oneDNN": "This happens only with its blocked layout, which is off in official wheels.",
}

seen: Set[str] = set()
_reported: Set[str] = set()


def look_at_process() -> None:
    if re.search(r"auto_jit=(?!0|-1)", os.environ.get("TF_XLA_FLAGS", "")):
        seen.add("XLA")
    if contents.HAS_NATIVE_ONEDNN and os.environ.get("TF_ENABLE_MKL_NATIVE_FORMAT") != "0":
        return
    if is_onednn_on():
        seen.add("oneDNN")


def is_onednn_on() -> bool:
    # The binding has moved between versions, but importing TensorFlow always loads it.
    names = ("tensorflow.python.util._pywrap_util_port", "tensorflow.python._pywrap_util_port")
    return any(name in sys.modules and sys.modules[name].IsMklEnabled() for name in names)


def describe(name: str) -> str:
    return (
        f"{name} is on. It can replace ops before this wheel's deterministic kernels are chosen. "
        + _REMEDIES[name]
    )


def unreported() -> List[str]:
    return sorted(seen - _reported)


def report() -> None:
    for name in unreported():
        _reported.add(name)
        logging.getLogger("tensorflow").warning("%s", describe(name))
