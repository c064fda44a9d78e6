"""Answers requests on standard input until it ends: serve.py THREADS INTER_OP_THREADS."""

import ctypes
import os
import select
import sys
import traceback
from typing import Any, Dict, List, Optional, Tuple

# Before TensorFlow can print anything.
REPLIES = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)

import actions  # noqa: E402
import meters  # noqa: E402
import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402
import wire  # noqa: E402

Recipe = Tuple[Any, ...]  # The name of a function in `actions`, and its arguments.

_held: List[Any] = []


def _prepare(recipe: Recipe) -> Any:
    return getattr(actions, recipe[0])(*recipe[1:])


def _loader() -> Any:
    names = ("tensorflow.python._samebits", "tensorflow_core.python._samebits")
    return next((sys.modules[name] for name in names if name in sys.modules), None)


def _our_calls() -> Dict[Tuple[str, str], int]:
    """An op in a library of its own is listed once that has been loaded."""
    return {key: calls for key, (_, calls) in tallies().items()}


def run(recipe: Recipe, least: int, most: int, seed: Optional[int]) -> Dict[str, Any]:
    """Runs it `least` times, and then on up to `most` while all results are the same."""
    action = _prepare(recipe)
    if seed is not None:
        ctypes.CDLL("libcuda.so.1").samebits_simulator_seed(ctypes.c_uint64(seed))
    before = _our_calls()
    results: Dict[bytes, Any] = {}
    placed = set()
    runs = 0
    while runs < least or (runs < most and len(results) == 1):
        result, device = action()
        result = wire.as_real(np.asarray(result.numpy() if tf.is_tensor(result) else result))
        results.setdefault(result.tobytes(), result)
        placed.add(device)
        runs += 1
    return {
        "results": list(results.values()),
        "runs": runs,
        "placed": placed - {None},
        "our_calls": {key: calls - before.get(key, 0) for key, calls in _our_calls().items()},
    }


def only_trace() -> None:
    ctypes.CDLL("libcuda.so.1").samebits_simulator_only_trace()


def spin(device: str) -> None:
    """Replies once it has begun, and keeps the device busy until its input ends."""
    with tf.device(device):
        ones = tf.fill([1 << 24], 1.0)
        wire.send(REPLIES, (None, None))
        while not select.select([sys.stdin], [], [], 0)[0]:
            ones = ones * ones
    sys.exit()


def hold(recipe: Recipe) -> int:
    """Keeps an action for `measure`, and runs it once. Returns the bytes of its results."""
    _held.clear()
    _held.append(_prepare(recipe))
    results = tf.nest.flatten(_held[0]()[0])
    return sum(result.shape.num_elements() * result.dtype.size for result in results)


def measure(meter: str, *arguments: object) -> Any:
    return getattr(meters, meter)(_held[0], *arguments)


def tallies() -> Dict[Tuple[str, str], Tuple[int, int]]:
    """Empty in a stock wheel."""
    return _loader().tallies() if _loader() else {}


def gpus() -> int:
    return len(tf.config.experimental.list_physical_devices("GPU"))


def use_instruction_set(name: str) -> bool:
    return bool(_loader().use_instruction_set(name))


def turn_switch_on() -> None:
    if hasattr(tf.config.experimental, "enable_op_determinism"):
        tf.config.experimental.enable_op_determinism()
    else:
        os.environ["TF_DETERMINISTIC_OPS"] = "1"


def main() -> None:
    threads, inter_op_threads = map(int, sys.argv[1:])
    if tf.__version__.startswith("1."):
        tf.compat.v1.enable_v2_behavior()
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(inter_op_threads)
    tf.config.set_soft_device_placement(False)
    while True:
        try:
            name, arguments = wire.receive(sys.stdin.buffer, tf.bfloat16.as_numpy_dtype)
        except EOFError:
            return
        try:
            wire.send(REPLIES, (None, globals()[name](*arguments)))
        except Exception as error:
            traceback.print_exc()
            wire.send(REPLIES, (type(error).__name__, str(getattr(error, "message", error))))


main()
