"""Runs the patches' cases on the CPU, switch off and then on, and prints JSON.

This is a script for the wheel's own Python, which may be 3.7: probe.py RERUNS CASES.PY...
"""

import hashlib
import json
import os
import runpy
import sys
from typing import Any, Dict

import numpy as np
import tensorflow as tf
from tensorflow.python import _samebits

# Stock's races show reliably at eight threads, even on two cores.
THREADS = 8


def observe(case: Dict[str, Any], reruns: int) -> Dict[str, Any]:
    name = case["op"]
    _, calls_before = _samebits.tallies().get((name, "CPU"), (0, 0))
    results = {
        hashlib.sha256(getattr(tf.raw_ops, name)(**case["arguments"]).numpy().tobytes()).digest()
        for _ in range(reruns)
    }
    tallies = _samebits.tallies()
    return {
        "op": name,
        "stock_races": case.get("stock_races_on_cpu", False),
        "distinct": len(results),
        "our_calls": tallies.get((name, "CPU"), (0, 0))[1] - calls_before,
        "gpu_registrations": tallies.get((name, "GPU"), (0, 0))[0],
    }


def turn_switch_on() -> None:
    if hasattr(tf.config.experimental, "enable_op_determinism"):
        tf.config.experimental.enable_op_determinism()
    else:
        os.environ["TF_DETERMINISTIC_OPS"] = "1"


def main() -> None:
    reruns, *paths = sys.argv[1:]
    tf.config.threading.set_intra_op_parallelism_threads(THREADS)
    cases = [
        case for path in paths for case in runpy.run_path(path)["cases"](np.random.RandomState(0))
    ]
    off = [observe(case, int(reruns)) for case in cases]
    turn_switch_on()
    on = [observe(case, int(reruns)) for case in cases]
    print(json.dumps({"off": off, "on": on}))


if __name__ == "__main__":
    main()
