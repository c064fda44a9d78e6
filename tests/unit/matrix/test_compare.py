import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samebits.validating.matrix import compare


@given(
    dtype=st.sampled_from([np.float16, ml_dtypes.bfloat16, np.float32, np.float64]),
    start=st.sampled_from([0.0, -6e-8]) | st.floats(-100, 100),
    steps=st.integers(1, 40),
)
def test_ulps_count_the_values_between(dtype, start, steps):
    wanted = np.full((2, 3), start, dtype)
    actual = wanted.copy()
    for _ in range(steps):
        actual[1, 1:] = np.nextafter(actual[1, 1:], dtype(np.inf))
    difference = compare.in_bits(actual, wanted)
    assert (difference.index, difference.ulps) == ((1, 1), steps)
    assert "2 of 6 elements" in difference.message
    assert compare.in_bits(wanted, wanted.copy()) is None


def test_a_sign_of_zero_a_nan_and_a_shape_are_all_differences():
    zero = np.zeros(1, "float32")
    assert compare.in_bits(-zero, zero).index == (0,)
    assert compare.in_bits(zero + np.nan, zero).ulps is None
    assert (
        compare.in_bits(zero.reshape(1, 1), zero).message
        == "got float32[1, 1], expected float32[1]"
    )


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_a_reference_allows_one_rounding_and_no_more(dtype):
    reference = np.random.RandomState(0).uniform(1, 9, 1000)
    rounded = reference.astype(dtype)
    assert compare.beyond_rounding(rounded, reference, 1e-5) is None
    for wrong in (np.nextafter(rounded, dtype(99)), rounded * dtype(0), rounded * dtype(np.nan)):
        assert compare.beyond_rounding(wrong, reference, 1e-5) is not None


def test_heat_is_by_pixel_and_never_rounds_a_difference_away():
    first = np.zeros((1, 2, 3, 400), "float32")
    second = first.copy()
    second[0, 0, 1, 0], second[0, 1, 2, :200] = 1, 1
    assert compare.heat([first, second]) == ((0, 1, 0), (0, 0, 50))


@pytest.mark.parametrize("shape", [(), (5,), (100_000,), (3, 900), (2, 3, 4), (1, 99, 2, 1)])
def test_heat_of_any_shape_is_small(shape):
    rows = np.array(compare.heat([np.zeros(shape), np.ones(shape)]))
    assert max(rows.shape) <= 32
    assert (rows == 100).all()
