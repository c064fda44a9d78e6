"""Calls that show this patch at work."""

from typing import Any, Dict, Iterator

import numpy as np


def cases(rng: np.random.RandomState) -> Iterator[Dict[str, Any]]:
    yield {
        "op": "ResizeBilinearGrad",
        "arguments": {
            "grads": rng.randn(2, 17, 19, 3).astype("float32"),
            "original_image": np.zeros((2, 5, 4, 3), "float32"),
            "half_pixel_centers": True,
        },
    }
