"""Calls that show this patch at work."""

from typing import Any, Dict, Iterator

import numpy as np


def cases(rng: np.random.RandomState) -> Iterator[Dict[str, Any]]:
    yield {
        "op": "ResizeNearestNeighborGrad",
        "arguments": {"grads": rng.randn(2, 17, 19, 3).astype("float32"), "size": [5, 4]},
    }
