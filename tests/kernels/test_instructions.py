"""Each instruction, on edge values and random ones, against NumPy or Python's own integers."""

import math
from fractions import Fraction

import numpy as np
import pytest
from ml_dtypes import bfloat16

from samebits.running.simulator.lowering import to_cpp
from samebits.running.simulator.ptx import Module, RefusedError

COUNT = 2048
TYPES = {"f16": "float16", "bf16": bfloat16, "f32": "float32", "f64": "float64", "pred": "uint32"}
TYPES |= {f"{k}{n}": f"{'u' * (k != 's')}int{n}" for k in "bus" for n in (8, 16, 32, 64)}


def flush(x):
    return np.where(abs(x) < np.finfo(x.dtype).tiny, np.copysign(0, x), x).astype(x.dtype)


def each(function):
    """For a function of Python's own numbers."""
    return lambda *columns: [
        function(*row) for row in zip(*(c.tolist() for c in columns), strict=True)
    ]


def quotient(a, b):
    return math.trunc(Fraction(a, b)) if b else -1


def directed(a, b, toward):
    """A float32 sum, rounded toward a side."""
    if not math.isfinite(a + b) or a + b == 0:
        return math.nan
    exact, near = Fraction(a) + Fraction(b), np.float32(a + b)
    if not np.isfinite(near):
        return math.nan
    side = np.float32(toward(a + b))
    past = Fraction(float(near)) < exact if side > near else Fraction(float(near)) > exact
    return np.nextafter(near, side) if past else near


def fused(a, b, c):
    """Where a double holds the result exactly."""
    wide = a * b + c
    is_exact = math.isfinite(wide) and Fraction(wide) == Fraction(a) * Fraction(b) + Fraction(c)
    return wide if is_exact else math.nan


def order(value):
    return math.isnan(value), value, math.copysign(1, value)


def clamp(value, least, most):
    return 0 if math.isnan(value) else int(min(max(value, least), most))


def field(a, first, length):
    first, length = first % 256, length % 256
    value = (a >> first) % (1 << length)
    return value - (value >> (length - 1) << length) if length else 0


# The opcode, the types of its result and operands, and what it gives.
EXACT = [
    *[
        (f"{name}.rn.{t}", f"{t} {t} {t}", function)
        for name, function in [("add", np.add), ("sub", np.subtract), ("mul", np.multiply)]
        for t in ("f16", "bf16", "f32", "f64")
    ],
    ("div.rn.f32", "f32 f32 f32", np.divide),
    ("sqrt.rn.f32", "f32 f32", np.sqrt),
    ("add.ftz.f32", "f32 f32 f32", lambda a, b: flush(flush(a) + flush(b))),
    ("mul.rn.ftz.f32", "f32 f32 f32", lambda a, b: flush(flush(a) * flush(b))),
    ("min.f32", "f32 f32 f32", each(lambda *pair: min(pair, key=order))),
    ("copysign.f32", "f32 f32 f32", lambda a, b: np.copysign(b, a)),
    ("cvt.rn.f16.f32", "f16 f32", lambda a: a.astype("float16")),
    ("cvt.rn.f16.f64", "f16 f64", lambda a: a.astype("float16")),
    ("cvt.rn.bf16.f32", "bf16 f32", lambda a: a.astype(bfloat16)),
    ("cvt.f32.f16", "f32 f16", lambda a: a.astype("float32")),
    ("cvt.f32.bf16", "f32 bf16", lambda a: a.astype("float32")),
    ("cvt.rn.f32.f64", "f32 f64", lambda a: a.astype("float32")),
    ("cvt.rn.f32.u64", "f32 u64", lambda a: a.astype("float32")),
    ("cvt.rni.f32.f32", "f32 f32", np.rint),
    ("cvt.rmi.f32.f32", "f32 f32", np.floor),
    ("cvt.sat.f32.f32", "f32 f32", lambda a: np.where(a > 0, np.minimum(a, 1), 0)),
    ("cvt.rzi.s32.f32", "s32 f32", each(lambda a: clamp(a, -(2**31), 2**31 - 1))),
    ("cvt.rzi.u32.f32", "u32 f32", each(lambda a: clamp(a, 0, 2**32 - 1))),
    ("cvt.s64.s32", "s64 s32", each(int)),
    ("cvt.u64.u16", "u64 u16", each(int)),
    ("rcp.approx.ftz.f64", "f64 f64", lambda a: flush(1 / flush(a))),
    ("set.eq.f16.f16", "f16 f16 f16", np.equal),
    (
        "set.eq.f16x2.f16x2",
        "b32 b32 b32",
        lambda a, b: (a.view("float16") == b.view("float16")).astype("float16").view("uint32"),
    ),
    ("setp.ne.f32", "pred f32 f32", lambda a, b: (a < b) | (a > b)),
    ("setp.geu.f32", "pred f32 f32", lambda a, b: ~(a < b)),
    ("setp.lt.s64", "pred s64 s64", np.less),
    ("setp.hs.u32", "pred u32 u32", np.greater_equal),
    ("mul.hi.s64", "s64 s64 s64", each(lambda a, b: a * b >> 64)),
    ("mul.hi.u32", "u32 u32 u32", each(lambda a, b: a * b >> 32)),
    ("mul.wide.s32", "s64 s32 s32", each(lambda a, b: a * b)),
    ("mad.lo.s32", "s32 s32 s32 s32", each(lambda a, b, c: a * b + c)),
    ("mad.wide.u16", "u32 u16 u16 u32", each(lambda a, b, c: a * b + c)),
    ("div.s32", "s32 s32 s32", each(quotient)),
    ("div.u64", "u64 u64 u64", each(quotient)),
    ("rem.s64", "s64 s64 s64", each(lambda a, b: a - quotient(a, b) * b)),
    ("shl.b32", "b32 b32 u32", each(lambda a, b: a << min(b, 32))),
    ("shr.s32", "s32 s32 u32", each(lambda a, b: a >> b)),
    ("shr.u64", "u64 u64 u32", each(lambda a, b: a >> b)),
    ("shf.l.wrap.b32", "b32 b32 b32 b32", each(lambda a, b, c: (b << 32 | a) << c % 32 >> 32)),
    ("clz.b32", "u32 b32", each(lambda a: 32 - a.bit_length())),
    ("popc.b64", "u32 b64", each(int.bit_count)),
    ("brev.b32", "b32 b32", each(lambda a: int(f"{a:032b}"[::-1], 2))),
    ("bfe.s32", "s32 s32 u32 u32", each(field)),
    ("bfe.u64", "u64 u64 u32 u32", each(lambda a, b, c: (a >> b % 256) % (1 << c % 256))),
    (
        "add.cc.u32 %o1, %o1, %o2; addc.u32",
        "u32 u32 u32",
        each(lambda a, b: a + b + b + (a + b >> 32)),
    ),
]
# Their references give NaN where they do not know.
PARTIAL = [
    ("add.rz.f32", "f32 f32 f32", each(lambda a, b: directed(a, b, lambda _: 0))),
    ("add.rp.f32", "f32 f32 f32", each(lambda a, b: directed(a, b, lambda _: math.inf))),
    ("fma.rn.f32", "f32 f32 f32 f32", each(fused)),
    ("fma.rn.f16", "f16 f16 f16 f16", each(fused)),
]


def samples(rng, type):
    dtype = np.dtype(TYPES[type])
    noise = rng.randint(0, 256, COUNT * dtype.itemsize, "uint8").view(dtype)
    if "f" in type:
        edges = [0, -0.0, np.inf, -np.inf, np.nan, 0.5, 1.5, 2.5, 1e-40, 6e-8, 65520, 2.0**31]
        ordinary = np.ldexp(rng.randn(COUNT), rng.randint(-20, 20, COUNT))
    else:
        edges = [0, 1, -1, 31, 32, 64, -(2 ** (8 * dtype.itemsize - 1))]
        ordinary = rng.randint(-9, 70, COUNT)
    kinds = [noise, rng.choice(edges, COUNT).astype(dtype), ordinary.astype(dtype)]
    return np.stack(kinds)[rng.randint(0, 3, COUNT), np.arange(COUNT)]


def kernel(name, body, params=""):
    return f".version 8.0\n.target sm_90\n.visible .entry {name}({params}) {{\n{body}\nret;\n}}\n"


def elementwise(opcode, types):
    sizes = [np.dtype(TYPES[type]).itemsize for type in types]
    lines = [".reg .b64 %a<4>; .reg .b32 %i; .reg .pred %p; mov.u32 %i, %ctaid.x;"]
    for n, size in enumerate(sizes):
        lines += [f".reg .b{8 * size} %o{n}; ld.param.u64 %a{n}, [p{n}];"]
        lines += [f"mad.wide.u32 %a{n}, %i, {size}, %a{n}; ld.global.b{8 * size} %o{n}, [%a{n}];"]
    operands = ", ".join(f"%o{n}" for n in range(1, len(types)))
    if types[0] == "pred":
        lines += [f"{opcode} %p, {operands}; selp.u32 %o0, 1, 0, %p;"]
    else:
        lines += [f"{opcode} %o0, {operands};"]
    lines += [f"st.global.b{8 * sizes[0]} [%a0], %o0;"]
    params = ", ".join(f".param .u64 p{n}" for n in range(len(types)))
    return kernel("k", "\n".join(lines), params).encode()


@pytest.mark.parametrize(
    ("opcode", "types", "reference"), EXACT + PARTIAL, ids=[row[0] for row in EXACT + PARTIAL]
)
def test_an_instruction(run, opcode, types, reference):
    rng = np.random.RandomState(0)
    with np.errstate(all="ignore"):
        out, *inputs = arrays = [samples(rng, type) for type in types.split()]
        bits = [array.view(f"u{array.itemsize}") for array in arrays]
        launch = {"image": elementwise(opcode, types.split()), "name": "k", "arguments": bits}
        finished = run(launch | {"grid": COUNT})
        assert finished.code == 0, finished.err
        actual = finished.results[0][0]
        wanted = reference(*inputs)
        if out.dtype.kind in "iu":
            assert actual.tolist() == [int(value) % 256**out.itemsize for value in wanted]
            return
        wanted = np.array(wanted).astype(out.dtype)
        known = wanted == wanted
        assert known.sum() > COUNT / 10
        np.testing.assert_array_equal(actual[known], wanted.view(actual.dtype)[known])
        if (opcode, types, reference) in EXACT:
            assert np.isnan(actual.view(out.dtype)[~known]).all()


@pytest.mark.parametrize(
    "statement",
    [
        "sin.approx.f32 %f, %f;",
        "add.sat.s32 %r, %r, %r;",
        "add.rz.f16 %r, %r, %r;",
        "neg.ftz.f16 %r, %r;",
        "add.s32 %r, %r;",
        "add.f32 %f, %f, 1;",
        "add.f32 %f, %f, 0d3FF0000000000000;",
        "cvt.s32.f32 %r, %f;",
        "mov.u32 %r, %clock;",
        "mov.u32 %r, unknown;",
        "mov.u32 %undeclared, %r;",
        "ld.global.mmio.u32 %r, [%r];",
        "ld.global.v2.u32 %r, [%r];",
        "bar.sync 1;",
        "bar.sync 0, 64;",
        "atom.global.dec.u32 %r, [%r], 1;",
        "redux.sync.add.u32 %r, %r, -1;",
        ".reg .v4 .f32 %v;",
    ],
)
def test_what_is_not_understood_is_refused(statement):
    registers = ".reg .b32 %r; .reg .f32 %f;"
    assert "Run(" in to_cpp(Module(kernel("k", registers)), "k")
    with pytest.raises(RefusedError):
        to_cpp(Module(kernel("k", registers + statement)), "k")


def test_a_refusal_reaches_the_user_with_the_kernels_name(run):
    image = kernel("_Z5otheri", "wgmma.fence.sync.aligned;").encode()
    finished = run({"image": image, "name": "_Z5otheri", "arguments": []})
    assert finished.code == 70
    assert "other(int): the simulator refuses the instruction wgmma.fence" in finished.err


def test_a_narrow_fma_rounds_once(run):
    # The product is a tie, which an addend too small for a double must break.
    arguments = [np.array([bits], "uint16") for bits in (0, 0x3FC0, 0x3F81, 0x8D80)]
    image = elementwise("fma.rn.bf16", ["bf16"] * 4)
    assert run({"image": image, "name": "k", "arguments": arguments}).results[0][0] == 0x3FC1
