"""Which of cuDNN's algorithms a convolution's gradients run, by the simulator's record."""

import os
import re
import subprocess
import sys
from typing import Any

import tensorflow as tf

DETERMINISTIC = 1  # For both gradients.

GRADIENTS = """
import numpy as np, tensorflow as tf
tf.compat.v1.enable_eager_execution()
{turn_on}
image, kernel, grad = (np.ones(s, "f") for s in [(1, 2, 5, 5), (3, 3, 2, 2), (1, 2, 3, 3)])
both = dict(out_backprop=grad, strides=[1] * 4, padding="VALID", data_format="NCHW")
with tf.device("GPU:0"):
    tf.raw_ops.Conv2DBackpropFilter(input=image, filter_sizes=kernel.shape, **both).numpy()
    tf.raw_ops.Conv2DBackpropInput(input_sizes=image.shape, filter=kernel, **both).numpy()
"""


def cudnn_algorithms(place: Any) -> Any:
    """Each way of turning determinism on, in a process whose user has turned autotuning off."""
    ways = ["import os; os.environ['TF_DETERMINISTIC_OPS'] = '1'"]
    if hasattr(tf, "determinism"):
        ways += ["tf.determinism.enable()", "tf.config.experimental.enable_op_determinism()"]
    variables = {k: v for k, v in os.environ.items() if not re.search("DETERMINISTIC|TF_USE", k)}
    search = [os.environ["SAMEBITS_SIMULATOR_RECORDER"], os.environ["LD_LIBRARY_PATH"]]
    variables.update(LD_LIBRARY_PATH=os.pathsep.join(search), TF_CUDNN_USE_AUTOTUNE="0")
    variables.update(TF_DISABLE_RZ_CHECK="1")  # It would need ptxas.
    ran = []
    for way in ways:
        command = [sys.executable, "-c", GRADIENTS.format(turn_on=way)]
        printed = subprocess.check_output(command, env=variables, universal_newlines=True)
        # The runs before the last are the autotuner's trials.
        last = dict(re.findall(r"cuDNN ran (\w+) (\d+)", printed))
        ran.append([int(last["Filter"]), int(last["Data"])])
        assert ran[-1] == [DETERMINISTIC] * 2, f"cuDNN ran the algorithms {last} after {way}"
    return ran
