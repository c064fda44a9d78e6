"""The ordered scatter and the fixed tree add as docs/kernels.md says."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from samebits.running.runner.worker import RaisedError
from tests.wheels import calls
from tests.wheels.calls import Call, assert_same_bits

SEEDS = st.integers(0, 2**32 - 1)
# Around each size at which an order changes.
COUNTS = st.sampled_from([0, 1, 32, 33, 1023, 1024, 1025, 2048, 2049]) | st.integers(0, 6000)


def in_turn(terms):
    return np.add.accumulate(np.insert(terms, 0, 0, 0), dtype=terms.dtype)[-1]


def in_chunks(terms):
    chunks = np.split(terms, range(1024, len(terms), 1024))
    return in_turn(np.stack([in_turn(chunk) for chunk in chunks]))


def as_tree(terms):
    if len(terms) <= 32:
        return in_turn(terms)
    blocks = np.split(terms, range(1024, len(terms), 1024))
    return as_tree(np.stack([in_turn(block[lane::32]) for block in blocks for lane in range(32)]))


@pytest.fixture(scope="module")
def everywhere(workers, simulated):
    def check(call, wanted):
        for worker in [*workers.values(), simulated]:
            assert_same_bits(worker.run_ours(call), wanted)

    return check


ROWS = st.sampled_from([1, 2, 5, 300, 70000])


@settings(max_examples=60)
@given(COUNTS, ROWS, st.sampled_from([1, 3, 40]), st.booleans(), SEEDS)
@example(6000, 20, 40, False, 0)  # Threads share the rows, and the first has several chunks.
@example(33, 70000, 1, False, 0)  # So few rows have an item that the items are sorted.
@example(70000, 300, 1, False, 0)  # The GPU's sort has more tiles than a warp has lanes.
def test_a_row_takes_its_items_in_chunks(everywhere, count, rows, width, in_order, seed):
    rng = np.random.RandomState(seed)
    width = 1 if rows > 300 else width
    ids = (rng.uniform(0, 1, count) ** 8 * rows).astype("int64")
    ids = np.sort(ids) if in_order else ids
    terms = calls.values(rng, (count, width))
    wanted = np.zeros((rows, width), "float32")
    for row in set(ids):
        wanted[row] = in_chunks(terms[ids == row])
    arguments = {
        "a_indices": np.stack([ids, np.arange(count)], 1),
        "a_values": np.ones(count, "float32"),
        "a_shape": np.array([rows, count]),
        "b": terms,
    }
    everywhere(Call("SparseTensorDenseMatMul", arguments), wanted)
    if count:
        bins = {"input": ids, "size": np.array(rows), "weights": terms[:, 0]}
        everywhere(Call("DenseBincount", bins), wanted[:, 0])
        counts = np.bincount(ids, minlength=rows).astype("float32")
        everywhere(Call("DenseBincount", bins | {"weights": terms[:0, 0]}), counts)


def test_a_count_that_a_float_cannot_hold_is_that_of_adding_ones(workers):
    ones = np.ones(2**24 + 1027, "float32")
    bins = {"arr": np.zeros(len(ones), "int32"), "size": np.array(1, "int32"), "weights": ones[:0]}
    assert_same_bits(workers[2].run_ours(Call("Bincount", bins)), in_chunks(ones)[None])


@pytest.mark.parametrize("stray", [-1, 300])
@pytest.mark.parametrize("column", [0, 1])
def test_threads_that_share_the_rows_still_refuse_a_stray(workers, column, stray):
    indices = np.random.RandomState(0).randint(0, 300, (6000, 2))
    indices[4000, column] = stray
    arguments = {
        "a_indices": indices,
        "a_values": np.ones(6000, "float32"),
        "a_shape": np.array([300, 300]),
        "b": np.ones((300, 40), "float32"),
    }
    with pytest.raises(RaisedError, match=rf"index\[4000,{column}\] out of bounds"):
        workers[8].run(Call("SparseTensorDenseMatMul", arguments))


@settings(max_examples=60)
@given(st.integers(1, 3), COUNTS, st.sampled_from([1, 3, 21]), st.booleans(), SEEDS)
@example(2, 20000, 3, False, 0)
@example(2, 20000, 3, True, 0)
@example(1, 250, 700, False, 0)
@example(3, 7, 300, True, 0)
def test_a_channel_is_summed_as_a_tree(everywhere, batch, width, channels, channels_first, seed):
    grad = calls.values(np.random.RandomState(seed), (batch, 1, width, channels))
    wanted = as_tree(grad.reshape(-1, channels))
    grad = grad.transpose(0, 3, 1, 2) if channels_first else grad
    ones = np.ones(channels, "float32")
    arguments = dict.fromkeys(["scale", "reserve_space_1", "reserve_space_2"], ones) | {
        "y_backprop": grad,
        "x": grad,
        "is_training": False,
        "data_format": "NCHW" if channels_first else "NHWC",
    }
    everywhere(Call("FusedBatchNormGrad", arguments, output=2), wanted)


@pytest.mark.parametrize("count", [3, 8, 9, 17])
def test_add_n_goes_from_first_to_last_and_rounds_once(everywhere, count):
    for dtype in ("float16", "float32"):
        addends = calls.values(np.random.RandomState(count), (count, 703), dtype)
        wanted = in_turn(addends.astype("float32")).astype(dtype)
        everywhere(Call("AddN", {"inputs": list(addends)}), wanted)
