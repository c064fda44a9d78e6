"""The scatters as PyTorch's deterministic mode runs them: each is one index_add."""

from typing import Any, Callable, Tuple

import numpy as np
from replay import Json, load


def as_rows(op: str, stored: Json) -> Tuple[Any, Any, Any]:
    """The starting rows, and the row and the terms of each item. None is dropped."""
    own = {
        name: np.frombuffer(load(array), array["dtype"]).reshape(array["shape"])
        for name, array in stored.items()
    }
    if "segment_ids" in own:
        ids, terms = own["segment_ids"], own["data"]
        rows = int(own.get("num_segments", ids.max() + 1))
        start = np.zeros((rows, *terms.shape[1:]), terms.dtype)
    elif "argmax" in own:
        images, terms = own["input"], own["grad"].ravel()
        first = np.arange(len(images))[:, None, None, None] * images[0].size
        ids, start = (own["argmax"] % images[0].size + first).ravel(), np.zeros_like(images).ravel()
    elif "arr" in own:
        ids, start = own["arr"], np.zeros(int(own["size"]), own["weights"].dtype)
        terms = own["weights"] if own["weights"].size else np.ones(len(ids), start.dtype)
    else:
        ids, terms = own["indices"].ravel(), own["updates"] * (-1 if "Sub" in op else 1)
        given = [own[name] for name in ("tensor", "resource", "ref") if name in own]
        start = given[0] if given else np.zeros(own["shape"], terms.dtype)
    is_kept = (ids >= 0) & (ids < len(start))
    return start.copy(), ids[is_kept].astype("int64"), terms[is_kept]


def index_add(op: str, stored: Json, device: str) -> Callable[[], Any]:
    """It queues on the default stream, which takes turns with the kit's."""
    import torch

    if not hasattr(torch, "use_deterministic_algorithms"):
        raise ImportError("this PyTorch has no deterministic mode")
    torch.use_deterministic_algorithms(True)
    if hasattr(torch.utils, "deterministic"):
        torch.utils.deterministic.fill_uninitialized_memory = False  # It only helps debugging.
    start, ids, terms = (torch.from_numpy(array).to(device) for array in as_rows(op, stored))
    return lambda: start.index_add(0, ids, terms)
