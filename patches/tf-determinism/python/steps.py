"""Lets a run that is restored from a checkpoint draw what the unbroken one does."""

import importlib
import operator
import random
from typing import Any

from tensorflow.python.eager import context
from tensorflow.python.framework import ops

from . import layers, seeding, switch


def set_step(step: Any, model: Any = None) -> None:
    """Makes TensorFlow's random draws from here on depend only on the seed and on `step`.

    A checkpoint does not hold the state of every random op. So call this wherever you save one and
    after you restore it, or simply before each step. Open iterators are not affected.

    Args:
      step: An integer that the checkpoint holds, such as `optimizer.iterations`.
      model: A Keras model or layer, if you have one.
    """
    _set_step(_integer(step), model, unread_iterators=0)


def keras_callback() -> Any:
    """Calls `set_step` before each epoch of `fit`. Put it after `BackupAndRestore`."""
    base: Any = importlib.import_module("tensorflow").keras.callbacks.Callback

    class SetStep(base):  # type: ignore[misc]
        def on_train_begin(self, logs: Any = None) -> None:
            # Keras 2 makes two iterators for the first epoch that it runs, and reads the second.
            self._set(unread_iterators=int(not hasattr(self.model, "_seed_generators")))

        def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
            if _integer(self.model.optimizer.iterations) != self._step:
                raise RuntimeError(
                    "The model was restored after its step was set. In the list of callbacks, put "
                    "tf.determinism.keras_callback() after BackupAndRestore."
                )

        def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
            self._set(unread_iterators=0)

        def _set(self, unread_iterators: int) -> None:
            self._step = _integer(self.model.optimizer.iterations)
            _set_step(self._step, self.model, unread_iterators)

    return SetStep()


def _integer(step: Any) -> int:
    if ops.inside_function():
        raise RuntimeError("In a tf.function, set_step would run only once. Call it outside.")
    return operator.index(step.numpy() if hasattr(step, "numpy") else step)


def _set_step(step: int, model: Any, unread_iterators: int) -> None:
    if not switch.is_active("stateful-random") or seeding.seed is None:
        raise RuntimeError(
            "set_step needs a seed, and the patch stateful-random to be active. "
            "Call tf.determinism.enable(seed=1) first."
        )
    seed = seeding.set_step(step, unread_iterators)
    if context.executing_eagerly():
        context.context()._rng = random.Random(seed)  # It gives eager ops their seeds.
    layers.reseed(model, seed)
