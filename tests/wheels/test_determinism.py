"""tf.determinism, and tf.data under it."""

import json
import subprocess
import textwrap

import pytest

from tests.wheels.harness import variables

DRAW = """
import json, os, random
import numpy as np
import tensorflow.compat.v1 as v1
import tensorflow as tf
from tensorflow.determinism import enable

enable(int(os.environ["SEED"]))
assert v1.determinism is tf.compat.v2.determinism is tf.determinism
layers = tf.keras.layers
images = layers if hasattr(layers, "RandomRotation") else layers.experimental.preprocessing
image = tf.reshape(tf.range(64.0), [1, 8, 8, 1])
drawn = {
    "python": random.random(),
    "numpy": np.random.rand(),
    "tensorflow": tf.random.uniform([]),
    "weights": layers.Dense(1)(image),
    "dropout": layers.Dropout(0.5)(image, training=True),
    "rotation": images.RandomRotation(0.3)(image, training=True),
    "data": list(tf.data.Dataset.range(9).map(lambda _: tf.random.normal([]), 4)),
}
print(json.dumps({name: np.array(value).tolist() for name, value in drawn.items()}))
"""

PRELUDE = """
import os
import tensorflow as tf
from tensorflow.python import _samebits

def ours_ran():
    tf.raw_ops.ResizeNearestNeighborGrad(grads=tf.ones([1, 4, 4, 1]), size=[2, 2])
    tf.raw_ops.CropAndResizeGradImage(
        grads=tf.ones([1, 2, 2, 1]), boxes=[[0.0, 0, 1, 1]], box_ind=[0],
        image_size=[1, 2, 2, 1], T=tf.float32,
    )
    return {op for (op, _), (_, calls) in _samebits.tallies().items() if calls}

def refused(action, kind, words):
    try:
        action()
    except kind as error:
        return words in str(error)
"""


def run(installed, script, **settings):
    return installed.run(PRELUDE + textwrap.dedent(script), **{"PYTHONHASHSEED": 0} | settings)


def warnings(finished):
    return [line for line in finished.stderr.splitlines() if "tf.determinism.enable" in line]


def test_one_seed_decides_every_source_in_any_process(installed):
    first, again, other = (json.loads(installed.run(DRAW, SEED=n).stdout) for n in (0, 0, 2))
    assert first == again
    assert [name for name in first if first[name] == other[name]] == []


def test_enable_turns_on_what_status_then_lists(installed):
    script = """
        before = tf.determinism.status()
        assert (before.enabled, before.patches) == (False, ()) and "is off" in str(before)
        for seed, kind in [("1", TypeError), (1.0, TypeError), (True, TypeError), (-1, ValueError)]:
            assert refused(lambda: tf.determinism.enable(seed), kind, "The seed must be")
        assert not tf.determinism.status().enabled

        tf.determinism.enable()
        tf.config.threading.set_intra_op_parallelism_threads(1)  # So no op has run.
        assert len(ours_ran()) == 2
        tf.determinism.enable(1)
        assert os.environ["TF_DETERMINISTIC_OPS"] == os.environ["TF_CUDNN_DETERMINISTIC"] == "1"
        assert os.environ.get("TF_CUDNN_USE_AUTOTUNE") != "0"
        status = tf.determinism.status()
        assert status.enabled and (status.skipped, status.bypasses) == ((), ())
        assert {"parallel-map-random", "crop-and-resize-grad"} <= set(status.patches)
        assert ("resize-bilinear-grad" in status.patches) == tf.__version__.startswith("2.3")
        assert status.nondeterministic == {}

        tf.config.optimizer.set_jit(True)
        assert tf.determinism.status().bypasses == ("XLA",)
        assert "XLA is on" in str(tf.determinism.status())
    """
    assert warnings(run(installed, script)) == []


def test_enable_warns_of_what_it_cannot_fix(installed):
    script = """
        os.environ["PYTHONHASHSEED"] = "0"
        assert not ours_ran()
        os.environ["TF_DETERMINISM_SKIP"] = "crop-and-resize-grad"
        tf.determinism.enable(1)
        assert len(ours_ran()) == 2 and not tf.determinism.status().skipped
        print(tf.determinism.status().bypasses)
    """
    finished = run(installed, script, PYTHONHASHSEED="random", TF_ENABLE_ONEDNN_OPTS=1)
    hashes, ops, skip = warnings(finished)
    assert ("PYTHONHASHSEED=0" in hashes, "already run" in ops, "too late" in skip) == (True,) * 3
    assert "oneDNN" not in finished.stdout


@pytest.mark.parametrize(
    ("switch", "is_on"),
    [
        ("tf.determinism.enable()", True),
        ("tf.config.experimental.enable_op_determinism()", True),
        ("os.environ['TF_DETERMINISTIC_OPS'] = '1'", True),
        ("", False),
    ],
)
def test_autotuning_is_on_where_deterministic_convolutions_need_it(install, switch, is_on):
    script = f"{switch}\ntf.ones([2]) + 1\nprint(os.environ['TF_CUDNN_USE_AUTOTUNE'])"
    assert run(install("2.3"), script, TF_CUDNN_USE_AUTOTUNE=0).stdout.split() == [str(int(is_on))]


def test_tensorflows_own_call_is_on_every_line(installed):
    script = """
        import tensorflow.compat.v1 as v1
        assert v1.config.experimental.enable_op_determinism and not ours_ran()
        tf.config.experimental.enable_op_determinism()
        assert len(ours_ran()) == 2 and tf.determinism.status().enabled
    """
    run(installed, script)


def test_hooks_reach_raw_ops_and_are_installed_once(installed):
    script = """
        import importlib
        restore = tf.raw_ops.DeserializeIterator.__wrapped__
        code = restore.__code__
        assert any(name.startswith("_samebits") for name in code.co_names)
        importlib.reload(tf)
        assert restore.__code__ is code and tf.determinism
    """
    run(installed, script)


def test_a_skipped_patch_is_stock(installed):
    script = """
        os.environ["TF_DETERMINISM_SKIP"] = "resize-nearest-grad, parallel-map-random,"
        def epochs():
            dataset = tf.data.Dataset.range(4).map(lambda _: tf.random.uniform([]))
            return [[float(value) for value in dataset] for _ in range(2)]

        tf.determinism.enable(1)
        assert ours_ran() == {"CropAndResizeGradImage"}
        first, second = epochs()
        assert first == second
        status = tf.determinism.status()
        assert status.skipped == ("parallel-map-random", "resize-nearest-grad")
        assert "resize-nearest-grad" not in status.patches
        assert "turned off" in status.nondeterministic["ResizeNearestNeighborGrad"]
    """
    run(installed, script, PYTHONHASHSEED=7)


@pytest.mark.parametrize("action", ["tf.determinism.enable()", "tf.ones([2]) + 1"])
def test_an_unknown_name_to_skip_is_an_error(installed, action):
    finished = subprocess.run(
        [installed.python, "-c", f"import tensorflow as tf; {action}"],
        env=variables(TF_DETERMINISM_SKIP="crop-and-resize-grad,crop"),
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 1
    assert (
        "names 'crop', which is not a patch of this wheel. It can turn off: resize-"
        in finished.stderr
    )


def test_with_the_switch_off_a_dataset_is_stocks(installed):
    script = """
        import tensorflow as tf
        tf.random.set_seed(1)
        dataset = tf.data.Dataset.range(4).map(lambda _: tf.random.uniform([], seed=2))
        graph = tf.compat.v1.GraphDef.FromString(dataset._as_serialized_graph().numpy())
        print([float(value) for value in dataset], graph.ByteSize())
    """
    script = textwrap.dedent(script)
    assert installed.run(script).stdout == installed.run(script, PYTHONPATH=installed.stock).stdout
