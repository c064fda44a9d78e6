"""Calls that show this patch at work."""

from typing import Any, Dict, Iterator

import numpy as np


def cases(rng: np.random.RandomState) -> Iterator[Dict[str, Any]]:
    # Every box covers the whole image, so stock's threads meet on every pixel.
    grads = rng.randn(256, 14, 14, 64).astype("float32")
    shared = {"grads": grads, "box_ind": np.zeros(256, "int32")}
    yield {
        "op": "CropAndResizeGradImage",
        "stock_races_on_cpu": True,
        "arguments": {
            "boxes": np.tile(np.array([0, 0, 1, 1], "float32"), (256, 1)),
            "image_size": [1, 16, 16, 64],
            "T": "float32",
            **shared,
        },
    }
    yield {
        "op": "CropAndResizeGradBoxes",
        "arguments": {
            "boxes": rng.uniform(-0.1, 1.1, (256, 4)).astype("float32"),
            "image": rng.randn(1, 16, 16, 64).astype("float32"),
            **shared,
        },
    }
