"""Seeded calls of the patched ops, and what stock says that they should give."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np

from samebits.base.project import Project
from samebits.model.cases import catalog
from samebits.model.patchset.series import patches_for

BILINEAR = "ResizeBilinearGrad"
NEAREST = "ResizeNearestNeighborGrad"
CROP_IMAGE = "CropAndResizeGradImage"
CROP_BOXES = "CropAndResizeGradBoxes"
FLOATS = ["float16", "float32", "float64"]


@dataclass(frozen=True)
class Call:
    op: str
    arguments: dict
    output: int = 0

    def but(self, **changes):
        return Call(self.op, self.arguments | changes, self.output)


def declared(release):
    """The calls of every patch's cases.toml but the image gradients', each with its case."""
    return [
        (Call(case.declared.op, case.arguments(), case.output), case)
        for case in catalog.of_patches(patches_for(Project.own(), release), release)
        if isinstance(case, catalog.CallCase) and not case.id.startswith(("Resize", "Crop"))
    ]


def first_of_each_op(release):
    return {call.op: call for call, _ in reversed(declared(release))}


def dtypes(op, release, on_gpu=False):
    """Every type that the release admits for the op, or none if the op is not patched there."""
    old = release.line == "2.3"
    admitted = {
        BILINEAR: FLOATS[on_gpu:] if old else [],
        NEAREST: [*FLOATS, *([] if old else ["bfloat16"]), "uint8", "int8", "int32"],
        CROP_IMAGE: FLOATS,
        CROP_BOXES: [*FLOATS, "uint8", "uint16", "int8", "int16", "int32", "int64"],
    }[op]
    return [dtype for dtype in admitted if "float" in dtype or not on_gpu]


def values(rng, shape, dtype="float32"):
    """Of many magnitudes, so that the order of a sum shows in its bits."""
    if "int" in dtype:
        return rng.randint(-(2**62), 2**62, shape).astype(dtype)
    spread = np.ldexp(rng.uniform(-1, 1, shape), rng.randint(-4, 5, shape))
    return spread.astype(ml_dtypes.bfloat16 if dtype == "bfloat16" else dtype)


def boxes(rng, count, image):
    """Ordinary, flipped, empty, repeated, on pixels, on the border and beyond it."""
    last = np.maximum(np.array(image[1:3] * 2) - 1, 1)
    anywhere = rng.uniform(-0.3, 1.3, (count, 4))
    kinds = [
        anywhere,
        rng.uniform(0, 1, (count, 4)),
        np.round(anywhere * last) / last,
        rng.randint(0, 2, (count, 4)),
        np.tile(anywhere[:, :2], 2),
        np.broadcast_to(anywhere[:1], (count, 4)),
    ]
    return np.choose(rng.randint(0, len(kinds), (count, 1)), kinds).astype("float32")


def make(op, dtype="float32", image=(2, 5, 4, 3), samples=(9, 11), count=6, seed=0, **attributes):
    rng = np.random.RandomState(seed)
    batch, height, width, channels = image
    if op == BILINEAR:
        inputs = {
            "grads": values(rng, (batch, *samples, channels)),
            "original_image": np.zeros(image, dtype),
        }
    elif op == NEAREST:
        inputs = {
            "grads": values(rng, (batch, *samples, channels), dtype),
            "size": np.array([height, width], "int32"),
        }
    else:
        inputs = {
            "grads": values(rng, (count, *samples, channels)),
            "boxes": boxes(rng, count, image),
            "box_ind": rng.randint(0, max(batch, 1), count).astype("int32"),
        }
        if op == CROP_IMAGE:
            inputs |= {"image_size": np.array(image, "int32"), "T": dtype}
        else:
            inputs |= {"image": values(rng, image, dtype)}
    return Call(op, inputs | attributes)


def expected(stock, call):
    """Stock's result, except that narrow floats are summed in float32 and rounded once."""
    if call.arguments.get("T") == "float16":
        return stock.run(call.but(T="float32")).astype("float16")
    name = {BILINEAR: "original_image", NEAREST: "grads"}.get(call.op)
    if name and call.arguments[name].dtype.name in ("float16", "bfloat16"):
        narrow = call.arguments[name]
        with np.errstate(over="ignore", invalid="ignore"):
            return stock.run(call.but(**{name: narrow.astype("float32")})).astype(narrow.dtype)
    return stock.run(call)


def assert_same_bits(actual, wanted):
    """But for the payloads of NaNs."""
    assert (actual.dtype, actual.shape) == (wanted.dtype, wanted.shape)
    with np.errstate(invalid="ignore"):
        nan = wanted != wanted
        np.testing.assert_array_equal(actual != actual, nan)
    bits = f"u{wanted.itemsize}"
    np.testing.assert_array_equal(actual.view(bits)[~nan], wanted.view(bits)[~nan])
