"""`samebits audit` on what TensorFlow saved, and on an official wheel."""

import json
import sys

from tests.wheels.harness import check, official

SAVE = """
import os
import tensorflow as tf

inputs = [tf.TensorSpec([1, 4, 4, 1]), tf.TensorSpec([], bool)]

@tf.function(input_signature=inputs, autograph=False)
def serve(image, grows):
    resized = lambda: tf.image.resize(image, [8, 8], "nearest")
    return tf.image.adjust_contrast(tf.cond(grows, resized, lambda: image), 2.0)

module = tf.Module()
module.serve = serve
tf.saved_model.save(module, os.environ["OUT"])
graph = serve.get_concrete_function().graph.as_graph_def()
for name, as_text in [("graph.pb", False), ("graph.pbtxt", True)]:
    tf.io.write_graph(graph, os.environ["OUT"], name, as_text)
"""

SAVE_A_LOOP = """
import os
import tensorflow as tf

tf.random.set_seed(1)
module = tf.Module()
noisy = lambda rows: tf.map_fn(lambda row: row + tf.random.uniform([]), rows)
module.serve = tf.function(noisy, [tf.TensorSpec([8])], autograph=False)
tf.saved_model.save(module, os.environ["OUT"])
"""


def audit(*arguments):
    return json.loads(
        check([sys.executable, "-m", "samebits", "audit", "--json", *arguments]).stdout
    )


def test_a_models_functions_and_gradients_are_read_in_every_form(installed, tmp_path):
    installed.run(SAVE, OUT=tmp_path)
    stock = "nondeterministic" if installed.release.line == "2.3" else "raises"
    for name in ("", "graph.pb", "graph.pbtxt"):
        found = audit(tmp_path / name, "--patched", "--tf", installed.release.line)["ops"]
        assert [(one["op"], one["gradient_of"], one["stock"]) for one in found] == [
            ("ResizeNearestNeighborGrad", "ResizeNearestNeighbor", stock),
            ("AdjustContrastv2", None, stock),
        ]
        assert "cond_true" in found[0]["nodes"][0]


def test_a_saved_map_fn_with_a_seeded_draw_is_named(installed, tmp_path):
    installed.run(SAVE_A_LOOP, OUT=tmp_path, PYTHONPATH=installed.stock)
    (found,) = audit(tmp_path, "--patched", "--tf", installed.release.line)["ops"]
    assert (found["op"], found["where"]) == ("RandomUniform", "in the parallel loop map/while")


def test_every_float_atomic_and_determinism_error_is_accounted_for(installed):
    found = audit(official(installed.release))
    families = {one["name"]: one for one in found["families"]}
    is_old = installed.release.line == "2.3"
    bilinear = "patched" if is_old else "avoided upstream"
    assert families["ResizeBilinearGradKernel"]["state"] == bilinear
    assert families["CropAndResizeBackpropImageKernel"]["patches"] == ["crop-and-resize-grad"]
    states = {"patched", "avoided upstream", "by design"}
    assert {one["state"] for one in found["errors"]} == (set() if is_old else states)
