"""Counts of kernels that are short enough to count on paper."""

import numpy as np
import pytest

# Thread t reads word t, loops t + 1 times, and then does something to word `stride` * t.
KERNEL = """.version 8.0
.target sm_50
.address_size 64
.visible .entry count(.param .u64 x, .param .u64 stride) {{
.reg .pred %p<2>;
.reg .b32 %r<4>;
.reg .b64 %rd<6>;
ld.param.u64 %rd1, [x];
ld.param.u32 %r3, [stride];
mov.u32 %r1, %tid.x;
mad.wide.u32 %rd2, %r1, 4, %rd1;
ld.global.u32 %r2, [%rd2];
mul.lo.u32 %r3, %r3, %r1;
mad.wide.u32 %rd3, %r3, 4, %rd1;
again:
sub.s32 %r1, %r1, 1;
setp.ge.s32 %p1, %r1, 0;
@%p1 bra again;
{}
ret;
}}
"""
READ, WRITE = "ld.global.u32 %r2, [%rd3];", "st.global.u32 [%rd3], %r2;"
ATOMIC = "red.global.add.u32 [%rd3], %r2;"


@pytest.mark.parametrize(
    ("access", "stride", "sectors"),
    [
        (READ, 1, 0),  # The block has read these already.
        (READ, 8, 64 - 8),
        (WRITE, 1, 8),
        (WRITE, 8, 64),
        (WRITE, 0, 2),  # One for each warp.
        (WRITE + WRITE, 1, 16),
        (ATOMIC, 1, 16),
    ],
)
def test_sectors_instructions_and_the_longest_thread(run, access, stride, sectors):
    image = KERNEL.format(access).encode()
    arguments = [np.zeros(512, "int32"), stride]
    launch = {"image": image, "name": "count", "arguments": arguments, "grid": 2, "block": 64}
    launch["counted"] = True
    first, second = run(launch, launch).results
    threads = [8 + access.count(";") + 3 * (t + 1) for t in range(64)]
    downloaded = 512 * 4 // 32
    assert first == second == [2 * (8 + sectors) + downloaded, 2 * sum(threads), threads[-1], 1, 1]
