"""From 2.4, stock races only if the op has run before determinism is turned on."""

import os
import subprocess
import sys
from typing import Any

LATE = """
import os, numpy as np, tensorflow as tf
grads, image = np.random.RandomState(0).randn(1, 40, 40, 3).astype("f"), np.ones([1, 5, 5, 3], "f")
def gradient():
    with tf.device("GPU:0"):
        return tf.raw_ops.ResizeBilinearGrad(grads=grads, original_image=image).numpy().tobytes()
gradient()
os.environ["TF_DETERMINISTIC_OPS"] = "1"
print(len({gradient() for _ in range(5)}))
"""


def late_switch(place: Any) -> Any:
    variables = dict(os.environ, TF_DETERMINISTIC_OPS="0")
    distinct = int(subprocess.check_output([sys.executable, "-c", LATE], env=variables))
    assert distinct == 1, f"{distinct} distinct results in 5 calls"
    return [distinct]
