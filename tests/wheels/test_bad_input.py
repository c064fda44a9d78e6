"""With the switch on, bad input is an error and never a crash. Empty input is not bad."""

import numpy as np
import pytest

from samebits.running.runner.worker import RaisedError
from tests.wheels import calls
from tests.wheels.calls import BILINEAR, CROP_BOXES, CROP_IMAGE, NEAREST

MOST = 2**31 - 1
MODES = ["eager", "function", "session"]
CROPS = [CROP_IMAGE, CROP_BOXES]


def zeros(*shape, dtype="float32"):
    return np.zeros(shape, dtype)


def ints(*values):
    return np.array(values, "int32")


def boxes_ending_with(value):
    return np.array([0, 0, 1, 1] * 5 + [0, 0, 1, value], "float32").reshape(6, 4)


NO_BOXES = {"grads": zeros(0, 9, 11, 3), "box_ind": ints()}

# Changes to a call with a [2, 5, 4, 3] image, 9 by 11 samples and 6 boxes.
INVALID = [
    *[(op, {"grads": zeros(2, 9, 11)}) for op in [BILINEAR, NEAREST, *CROPS]],
    *[(op, {"grads": zeros()}) for op in [BILINEAR, NEAREST, *CROPS]],
    (BILINEAR, {"original_image": zeros(2, 5, 4)}),
    (BILINEAR, {"original_image": zeros(3, 5, 4, 3)}),
    (BILINEAR, {"original_image": zeros(2, 5, 4, 1)}),
    (BILINEAR, {"original_image": zeros(2, 0, 4, 3)}),
    (BILINEAR, {"align_corners": True, "half_pixel_centers": True}),
    (NEAREST, {"size": ints(5)}),
    (NEAREST, {"size": ints([5, 4])}),
    (NEAREST, {"size": ints(0, 4)}),
    (NEAREST, {"size": ints(5, -4)}),
    (NEAREST, {"size": ints(MOST, MOST)}),
    (NEAREST, {"size": ints(MOST, MOST), "grads": zeros(1, 1, 1, 1)}),
    (NEAREST, {"size": ints(MOST, MOST), "grads": zeros(2, 1, 1, 3, dtype="uint8")}),
    *[
        (op, changes)
        for op in CROPS
        for changes in [
            {"grads": zeros(5, 9, 11, 3)},
            {"grads": zeros(6, 0, 11, 3)},
            {"grads": zeros(6, 9, 11, 2)},
            {"boxes": zeros(24)},
            {"boxes": zeros(6, 3)},
            {"boxes": zeros(7, 4)},
            {"boxes": zeros(0), **NO_BOXES},
            {"boxes": boxes_ending_with(np.nan)},
            {"boxes": boxes_ending_with(np.inf)},
            {"boxes": boxes_ending_with(-np.inf)},
            {"box_ind": ints(0)},
            {"box_ind": zeros(6, 1, dtype="int32")},
        ]
    ],
    (CROP_IMAGE, {"image_size": ints(2, 5, 4)}),
    (CROP_IMAGE, {"image_size": ints(-2, 5, 4, 3)}),
    (CROP_IMAGE, {"image_size": ints(2, 0, 4, 3)}),
    (CROP_IMAGE, {"image_size": ints(MOST, MOST, MOST, 3)}),
    (CROP_BOXES, {"image": zeros(2, 5, 4)}),
    (CROP_BOXES, {"image": zeros(2, 5, 0, 3)}),
    (CROP_BOXES, {"image": zeros(2, 5, 4, 3, dtype="uint8"), "boxes": boxes_ending_with(np.nan)}),
]

EMPTY = [
    *[(op, {"image": (0, 5, 4, 3), "count": 0}) for op in [BILINEAR, NEAREST, *CROPS]],
    *[(op, {"image": (2, 5, 4, 0)}) for op in [BILINEAR, NEAREST, *CROPS]],
    *[(op, {"samples": (0, 11)}) for op in [BILINEAR, NEAREST]],
    *[(op, {"count": 0}) for op in CROPS],
]


def patched(rows, installed):
    return [(op, row) for op, row in rows if calls.dtypes(op, installed.release)]


@pytest.mark.parametrize("mode", MODES)
def test_bad_input_is_an_invalid_argument(installed, ours, mode):
    for op, changes in patched(INVALID, installed):
        if ours.on_gpu and any(getattr(v, "dtype", "") == "uint8" for v in changes.values()):
            continue
        before = ours.our_calls(op)
        with pytest.raises(RaisedError, match=r"^InvalidArgumentError"):
            ours.run(calls.make(op).but(**changes), mode)
        assert ours.our_calls(op) == before + 1, (op, changes)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("op", CROPS)
def test_a_bad_box_index_is_out_of_range_as_in_stock(stock, ours, op, mode):
    bad = [calls.make(op).but(box_ind=ints(0, 0, 0, 0, 0, i)) for i in (-1, 2, MOST, -MOST - 1)]
    for call in [*bad, calls.make(op, image=(0, 5, 4, 3))]:
        for worker in (stock, ours):
            with pytest.raises(RaisedError, match=r"(?s)^OutOfRangeError.*box_index has values"):
                worker.run(call, mode)


@pytest.mark.parametrize("mode", MODES)
def test_empty_input_gives_what_stock_gives(installed, stock, ours, mode):
    for op, shapes in patched(EMPTY, installed):
        call = calls.make(op, **shapes)
        calls.assert_same_bits(ours.run_ours(call, mode), stock.run(call))


def test_the_other_dimensions_of_an_empty_tensor_cost_nothing(ours):
    result = ours.run_ours(calls.make(NEAREST).but(grads=zeros(2, 0, 2**40, 3)))
    calls.assert_same_bits(result, zeros(2, 5, 4, 3))
    call = calls.make(CROP_BOXES, image=(2, 5, 4, 0)).but(grads=zeros(6, 2**28, 2**28, 0))
    calls.assert_same_bits(ours.run_ours(call), zeros(6, 4))
