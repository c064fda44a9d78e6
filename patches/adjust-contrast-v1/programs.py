"""The first AdjustContrast, in a graph that states no version."""

from typing import Any

import numpy as np
import tensorflow

tf = tensorflow.compat.v1


def first_contrast(place: Any) -> Any:
    """Both limits clip some pixels."""
    pixels = np.random.RandomState(0).uniform(0, 255, (2, 37, 41, 3))
    arrays = [pixels.astype(dtype) for dtype in ("float32", "float64", "uint8")]
    with tf.Graph().as_default() as draft:
        for i, array in enumerate(arrays):
            tf.placeholder(array.dtype, name=f"images{i}")
        for name, value in {"factor": 1.7, "least": 10.0, "most": 240.0}.items():
            tf.constant(value, name=name)
    old = tf.GraphDef(node=draft.as_graph_def().node)
    for i, array in enumerate(arrays):
        inputs = [f"images{i}", "factor", "least", "most"]
        node = old.node.add(name=f"adjusted{i}", op="AdjustContrast", input=inputs)
        node.attr["T"].type = tf.as_dtype(array.dtype).as_datatype_enum
    with tf.Graph().as_default(), tf.device(place):
        tf.import_graph_def(old, name="")
        with tf.Session() as session:
            feed = {f"images{i}:0": array for i, array in enumerate(arrays)}
            return np.array(session.run([f"adjusted{i}:0" for i in range(len(arrays))], feed))
