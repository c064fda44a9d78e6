"""Makes TensorFlow programs repeat, bit for bit.

tf.determinism.enable(seed=1)
print(tf.determinism.status())
"""

import importlib
import logging
import operator
import os
import random
import re
import sys
from typing import Any, Dict, Iterator, NamedTuple, Optional, Tuple

import numpy as np
from tensorflow.python.eager import context
from tensorflow.python.framework import config, constant_op, random_seed

from . import bypasses, contents, library, seeding, settings, switch
from .steps import keras_callback, set_step

__all__ = ["Status", "enable", "keras_callback", "set_step", "status"]

_SEEDS = range(2**32)  # NumPy takes no others.

_was_enabled = False
_states: Any = None


class Status(NamedTuple):
    """What repeats in this process, and what may not. It prints as a report."""

    enabled: bool
    patches: Tuple[str, ...]  # The active ones, so none while determinism is off.
    skipped: Tuple[str, ...]  # Those that TF_DETERMINISM_SKIP turned off.
    nondeterministic: Dict[str, str]  # Ops that differ or raise even so, and where.
    bypasses: Tuple[str, ...]  # "XLA", or "oneDNN" in its blocked layout, if seen to be on.
    portable: bool
    depends_on: Dict[str, str]  # The settings that change results. Empty in portable mode.

    def __str__(self) -> str:
        on = f"Determinism is on{', and portable' * self.portable}."
        off = "Determinism is off, so no patch is active. Call tf.determinism.enable()."
        sections = {
            "Active patches:": self.patches,
            f"Turned off by {switch.SKIP}:": self.skipped,
            "These can differ or raise even with determinism on:": [
                f"{op}: {where}" for op, where in self.nondeterministic.items()
            ],
            "Results on the CPU repeat only with these the same:": [
                f"{name}: {value}" for name, value in self.depends_on.items()
            ],
        }
        lines = [on if self.enabled else off]
        for heading, items in sections.items():
            if items:
                lines += [heading, *(f"  {item}" for item in items)]
        return "\n".join([*lines, *map(bypasses.describe, self.bypasses)])


def enable(seed: Optional[int] = None, portable: bool = False) -> None:
    """Turns on all the determinism that this release has. Call it before any op runs.

    This enables op determinism and deterministic cuDNN, in this process and in those that it
    starts. It logs a warning for anything that it is too late to fix.

    Args:
      seed: From 0 to 2**32 - 1. It seeds Python's `random`, NumPy, TensorFlow and Keras.
        With None, their seeds stay as they are.
      portable: Gives the same bits on every CPU, at any thread count, for the rest of the process.
        An op that cannot promise that is then an error.
    """
    global _was_enabled
    if seed is not None:
        seed = _checked(seed)
    switch.skipped()
    if portable or switch.is_set(switch.PORTABLE):
        settings.go_portable()
    if not _was_enabled:
        for problem in _beyond_repair():
            logging.getLogger("tensorflow").warning("tf.determinism.enable: %s", problem)
    _was_enabled = True
    enable_op_determinism()
    if seed is not None:
        _seed_everything(seed)


def status() -> Status:
    """Lists the active patches, the nondeterministic ops, and what can bypass a patch."""
    settings.check()
    is_portable = switch.is_portable
    bypasses.look_at_process()
    jit = {"XLA"} if context.context()._optimizer_jit else set()
    skipped = switch.skipped()
    gaps = dict(contents.GAPS)
    patches = {**contents.BUILT_IN, **contents.PATCHES}
    for patch, ops in patches.items():
        for op in ops:
            gaps.pop(op, None)
            if patch in skipped:
                gaps[op] = f"{patch} is turned off"
    return Status(
        enabled=switch.is_on(),
        patches=tuple(filter(switch.is_active, patches)),
        skipped=tuple(sorted(skipped)),
        nondeterministic=dict(sorted(gaps.items())),
        bypasses=tuple(sorted(bypasses.seen | jit)) * (not is_portable),
        portable=is_portable,
        depends_on={} if is_portable else _machine(),
    )


def enable_op_determinism() -> None:
    """Makes ops deterministic, as in newer TensorFlow. `tf.determinism.enable` does more."""
    if hasattr(config, "enable_op_determinism"):
        config.enable_op_determinism()
    else:
        settings.on_enable()
    # The versions that lack the call read these. Before 2.1, stock knows only the second.
    os.environ.update(TF_DETERMINISTIC_OPS="1", TF_CUDNN_DETERMINISTIC="1")


def _machine() -> Dict[str, str]:
    asked = context.context().intra_op_parallelism_threads
    threads = asked or os.environ.get("TF_NUM_INTRAOP_THREADS") or len(os.sched_getaffinity(0))
    return {
        "threads": str(threads),
        "instruction set": library.instruction_set(),
        "oneDNN": "on" if bypasses.is_onednn_on() else "off",
    }


def _drawn_state(shape: Any, dtype: Any) -> Any:
    """For a generator that would take its state from the system, or None if there is no seed."""
    if _states is None:
        return None
    return constant_op.constant(_states.randint(2**62, size=shape), dtype)


def _checked(seed: Any) -> int:
    if isinstance(seed, bool) or not hasattr(seed, "__index__"):
        raise TypeError(f"The seed must be an integer or None, and not {type(seed).__name__}.")
    if operator.index(seed) not in _SEEDS:
        raise ValueError(f"The seed must be from 0 to {_SEEDS[-1]}.")
    return operator.index(seed)


def _seed_everything(seed: int) -> None:
    global _states
    _states = np.random.RandomState([seed, 1])
    random.seed(seed)
    np.random.seed(seed)
    random_seed.set_random_seed(seed)
    # Before 2.7, Keras draws its seeds from those. Later there may be two of it.
    for keras in filter(None, [_own_keras(), *map(sys.modules.get, ["keras", "tf_keras"])]):
        if hasattr(getattr(keras, "utils", None), "set_random_seed"):
            keras.utils.set_random_seed(seed)
    seeding.is_by_enable = True


def _own_keras() -> Any:
    try:
        keras = importlib.import_module("tensorflow").keras
        return keras if keras.utils else None  # It is loaded at its first use.
    except (ImportError, AttributeError):
        return None


def _beyond_repair() -> Iterator[str]:
    if _hashes_are_random():
        yield (
            "Python's hashes are random in this process, so the order of a set of strings "
            "differs from run to run. Start Python with PYTHONHASHSEED=0."
        )
    if settings.ops_have_run:
        yield (
            "TensorFlow has already run ops. Their results, the algorithms chosen for them and "
            "the datasets built so far stay as they are. Call this first."
        )
    if switch.named_skips() != switch.skipped():
        yield f"{switch.SKIP} changed after the first op, which is too late."


def _hashes_are_random() -> bool:
    if not sys.flags.hash_randomization:
        return False
    try:
        # Programs often set the variable themselves, which has no effect.
        with open("/proc/self/environ", "rb") as at_start:
            is_fixed = re.search(rb"(^|\0)PYTHONHASHSEED=\d", at_start.read()) is not None
    except OSError:
        is_fixed = os.environ.get("PYTHONHASHSEED", "").isdigit()
    return bool(sys.flags.ignore_environment) or not is_fixed
