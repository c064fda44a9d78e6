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
