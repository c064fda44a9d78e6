"""The CPU walks sliding windows in runs and the GPU one at a time, to the same bits."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.wheels import calls
from tests.wheels.calls import Call, assert_same_bits


def pairs(most):
    return st.tuples(st.integers(1, most), st.integers(1, most))


@settings(max_examples=80)
@given(pairs(40), pairs(4), pairs(3), pairs(3), st.sampled_from([1, 3, 9, 21]), st.booleans())
@example((3, 40), (2, 3), (1, 1), (1, 1), 530, True)
@example((1, 1), (4, 4), (1, 1), (3, 3), 3, True)
def test_any_window(devices_2_3, size, taps, strides, rates, channels, is_same):
    cpu, gpu = devices_2_3
    rng = np.random.RandomState(size)

    def arguments(rates):
        span = (np.array(taps) - 1) * rates + 1
        pixels = np.array(size) if is_same else size + span - 1
        # Whole numbers tie, and some windows have no score above minus infinity.
        image = rng.choice([-np.inf, -1, 0, 1, 2], (2, *pixels, channels)).astype("float32")
        return {
            "input": image,
            "out_backprop": calls.values(rng, (2, *-(-np.array(size) // strides), channels)),
            "strides": [1, *strides, 1],
            "padding": "SAME" if is_same else "VALID",
        }

    dilation = arguments(rates) | {"rates": [1, *rates, 1]}
    dilation["filter"] = rng.randint(0, 2, (*taps, channels)).astype("float32")
    strides = strides[:1] * 2  # As stock's constructor demands.
    depthwise = arguments((1, 1)) | {"filter_sizes": np.array([*taps, channels, 1], "int32")}
    depthwise["input"] = calls.values(rng, depthwise["input"].shape)
    for call in [
        Call("Dilation2DBackpropInput", dilation),
        Call("Dilation2DBackpropFilter", dilation),
        Call("DepthwiseConv2dNativeBackpropFilter", depthwise),
    ]:
        assert_same_bits(cpu.run_ours(call), gpu.run_ours(call))


@settings(max_examples=60)
@given(
    pairs(12),
    pairs(4),
    pairs(3),
    st.sampled_from([1, 3, 9]),
    st.booleans(),
    st.booleans(),
    st.sampled_from([None, 0, 1, 2, 3]),
)
@example((12, 12), (9, 9), (1, 1), 1, True, False, None)  # Too many windows to ask.
def test_any_pool_with_any_argmax(
    devices_2_3, size, taps, strides, channels, is_same, include_batch_in_index, stray_axis
):
    """With a `stray_axis`, one index is moved along that axis, maybe out of its window."""
    cpu, gpu = devices_2_3
    rng = np.random.RandomState(size)
    shape = (2, *(np.array(size) + (0 if is_same else np.array(taps) - 1)), channels)
    pool = {
        "input": calls.values(rng, shape),
        "ksize": [1, *taps, 1],
        "strides": [1, *strides, 1],
        "padding": "SAME" if is_same else "VALID",
        "include_batch_in_index": include_batch_in_index,
    }
    argmax = cpu.run(Call("MaxPoolWithArgmax", pool, output=1)).copy()
    if stray_axis is not None:
        limit = np.prod(shape[not include_batch_in_index :])
        place = rng.randint(argmax.size)
        argmax.flat[place] = (argmax.flat[place] + np.prod(shape[stray_axis + 1 :])) % limit
    call = Call(
        "MaxPoolGradWithArgmax", pool | {"argmax": argmax, "grad": calls.values(rng, argmax.shape)}
    )
    assert_same_bits(cpu.run_ours(call), gpu.run_ours(call))
