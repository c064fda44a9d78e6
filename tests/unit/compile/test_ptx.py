import pytest

from samebits.base.errors import VerdictError
from samebits.building.compile import ptx


def kernel(instruction):
    return f".visible .entry first() {{ ret; }}\n.entry second() {{\n\t{instruction}\n}}"


@pytest.mark.parametrize(
    "instruction",
    [
        "atom.global.add.f32 %f1, [%rd1], %f2;",
        "@%p1 red.global.add.f64 [%rd1], %fd1;",
        "{ atom.add.noftz.f16x2 %r1, [%rd1], %r2; }",
        "atom.global.cas.b32 %r1, [%rd1], %r2, %r3;",
        "rcp.approx.f32 %f1, %f2;",
        "div.full.f32 %f1, %f2, %f3;",
        "setp.lt.ftz.f32 %p1, %f1, %f2;",
        "fma.rn.f32 %f1, %f2, %f3, %f4;",
        "fma.rn.bf16 %rs1, %rs2, %rs3, %rs4;",
        "mad.rn.f64 %fd1, %fd2, %fd3, %fd4;",
        "add.f32 %f1, %f2, %f3;",
        "$L1: sub.f64 %fd1, %fd2, %fd3;",
        "mov.f32 %f1, %f2; mul.f32 %f1, %f2, %f3;",
    ],
)
def test_what_is_banned(instruction):
    assert [finding.kernel for finding in ptx.lint(kernel(instruction))] == ["second"]
    with pytest.raises(VerdictError, match="second: "):
        ptx.require_exact(kernel(instruction))


@pytest.mark.parametrize(
    "instruction",
    [
        "add.rn.f32 %f1, %f2, %f3;",
        "div.rn.f32 %f1, %f2, %f3;",
        "atom.global.add.u32 %r1, [%rd1], 1;",
        "mad.lo.s32 %r1, %r2, %r3, %r4;",
        "cvt.f32.f16 %f1, %rs1;",
        "// add.f32 %f1, %f2, %f3;",
    ],
)
def test_what_is_allowed(instruction):
    assert list(ptx.lint(kernel(instruction))) == []
