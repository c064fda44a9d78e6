"""With the switch on, the bits are those of the stock wheel on one thread."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.wheels import calls
from tests.wheels.calls import BILINEAR, CROP_BOXES, CROP_IMAGE, NEAREST, assert_same_bits

COORDINATES = [{}, {"align_corners": True}, {"half_pixel_centers": True}]
ATTRIBUTES = {
    BILINEAR: COORDINATES,
    NEAREST: [*COORDINATES, {"align_corners": True, "half_pixel_centers": True}],
    CROP_IMAGE: [{"method": "bilinear"}, {"method": "nearest"}],
    CROP_BOXES: [{}],
}
GOLDEN = Path(__file__).with_name("golden.json")

# Large enough for eight workers, and 31 channels take every vector width.
LARGE = {"image": (3, 47, 33, 31), "samples": (90, 71), "count": 5}


def variants(release, on_gpu=False):
    return [
        (op, dtype, attributes)
        for op, choices in ATTRIBUTES.items()
        for dtype in calls.dtypes(op, release, on_gpu)
        for attributes in choices
    ]


@settings(max_examples=600)
@given(
    data=st.data(),
    image=st.tuples(
        st.integers(1, 3),
        st.integers(1, 40),
        st.integers(1, 40),
        st.sampled_from([1, 2, 3, 4, 8, 21, 64, 70]),
    ),
    samples=st.tuples(*[st.integers(1, 3) | st.integers(1, 60)] * 2),
    count=st.integers(1, 12),
    seed=st.integers(0, 2**32 - 1),
    special=st.sampled_from([None, None, None, np.inf, np.nan, -0.0]),
)
def test_any_shape_at_any_thread_count_and_on_the_simulator(
    installed, stock, workers, simulated, data, image, samples, count, seed, special
):
    choices = variants(installed.release)
    op = data.draw(st.sampled_from(list(dict.fromkeys(op for op, _, _ in choices))))
    _, dtype, attributes = data.draw(st.sampled_from([v for v in choices if v[0] == op]))
    call = calls.make(op, dtype, image, samples, count, seed, **attributes)
    if special is not None and "int" not in call.arguments["grads"].dtype.name:
        call.arguments["grads"].flat[seed % 7 :: 23] = special
    wanted = calls.expected(stock, call)
    for worker in workers.values():
        assert_same_bits(worker.run_ours(call), wanted)
    if dtype in calls.dtypes(op, installed.release, on_gpu=True):
        assert_same_bits(simulated.run_ours(call), wanted)


def test_the_gpus_sort_keeps_the_order_of_many_boxes(stock, simulated):
    # More tiles than one block scans at a time, and more rows than two digits can number.
    call = calls.make(CROP_IMAGE, image=(3, 30000, 1, 1), samples=(23, 2), count=3000)
    assert_same_bits(simulated.run_ours(call), stock.run(call))


def test_every_variant_when_all_threads_have_work(installed, stock, workers):
    for op, dtype, attributes in variants(installed.release):
        call = calls.make(op, dtype, **LARGE, **attributes)
        wanted = calls.expected(stock, call)
        assert wanted.any()
        for worker in workers.values():
            assert_same_bits(worker.run_ours(call), wanted)


@pytest.mark.parametrize("mode", ["function", "session"])
def test_every_variant_in_graphs(installed, stock, ours, mode):
    for op, dtype, attributes in variants(installed.release, ours.on_gpu):
        call = calls.make(op, dtype, **attributes)
        assert_same_bits(ours.run_ours(call, mode), calls.expected(stock, call))


def test_released_bits_stay_with_every_instruction_set(installed, workers):
    ours = workers[2]
    golden = json.loads(GOLDEN.read_text())
    # The last that this processor has is the default, so the worker ends as it began.
    for name in ("sse2", "avx2", "avx512"):
        if not ours.worker.ask("use_instruction_set", name):
            assert name != "sse2"
            continue
        for op, dtype, attributes in variants(installed.release, ours.on_gpu):
            result = ours.run_ours(calls.make(op, dtype, **LARGE, **attributes))
            key = " ".join([op, dtype, *(f"{k}={v}" for k, v in attributes.items())])
            assert hashlib.sha256(result.tobytes()).hexdigest()[:16] == golden[key], (name, key)


@pytest.mark.parametrize(("height", "samples"), [(1, 4099), (4099, 1), (3001, 7001), (7001, 3001)])
def test_long_axes_where_coordinates_round(installed, stock, ours, height, samples):
    for op, dtype, attributes in variants(installed.release, ours.on_gpu):
        if dtype == "float32":
            call = calls.make(op, image=(1, height, 2, 1), samples=(samples, 3), **attributes)
            assert_same_bits(ours.run_ours(call), calls.expected(stock, call))


def test_boxes_that_overflow_have_no_gradient(ours):
    huge = np.array([[-3e38, 0, 3e38, 1], [0, 3e38, 1, -3e38], [3e38] * 4], "float32")
    for op in (CROP_IMAGE, CROP_BOXES):
        assert not ours.run_ours(calls.make(op, count=3).but(boxes=huge)).any()


def test_subnormals_are_kept_on_every_thread_and_device(workers, simulated):
    tiny = np.full((1, 512, 512, 4), 1, "uint32").view("float32")
    call = calls.Call(NEAREST, {"grads": tiny, "size": np.array([256, 256], "int32")})
    for worker in [*workers.values(), simulated]:
        assert (worker.run_ours(call).view("uint32") == 4).all()


def test_every_narrow_float_converts_and_rounds_correctly(installed, ours):
    rng = np.random.RandomState(0)
    for dtype in {"float16", "bfloat16"}.intersection(calls.dtypes(NEAREST, installed.release)):
        every = np.arange(2**16, dtype="uint16").view(calls.values(rng, 1, dtype).dtype)
        pairs = np.stack([np.tile(every, 8), rng.permutation(np.tile(every, 8))])
        with np.errstate(all="ignore"):
            first, second = pairs.astype("float32")
            wanted = (np.float32(0) + first + second).astype(every.dtype)
        arguments = {"grads": pairs.reshape(1, 1, 2, -1), "size": np.array([1, 1], "int32")}
        assert_same_bits(ours.run_ours(calls.Call(NEAREST, arguments)).ravel(), wanted)


def test_floats_round_to_half_as_numpy_does(ours):
    halves = np.arange(0x7C00, dtype="uint16").view("float16").astype("float32")
    ties = np.append((halves[:-1] + halves[1:]) / 2, np.float32(65520))
    near = np.concatenate([np.nextafter(ties, np.float32(0)), ties, np.nextafter(ties, ties * 2)])
    grads = np.concatenate([near, -near]).reshape(1, 1, 1, -1)
    call = calls.make(CROP_IMAGE, "float16", (1, 1, 1, grads.size), count=1, method="nearest")
    with np.errstate(over="ignore"):
        assert_same_bits(ours.run_ours(call.but(grads=grads)), grads.astype("float16"))
