"""Runs many calls of the portable ops, and saves their results: portable_ops.py FILE THREADS [ISA]

A call may come with a reference in NumPy. That is saved too. For the others, stock is that.
"""

# ruff: noqa: B023 (`record` calls each function at once.)

import itertools
import math
import pickle
import sys

import numpy as np
import tensorflow as tf

raw = tf.raw_ops
rng = np.random.RandomState(0)
results, references = {}, {}
IS_STOCK = not hasattr(tf, "determinism")
FLOATS = ["float32", "float64"]


def draw(*shape, dtype="float32"):
    return rng.uniform(-1, 1, shape).astype(dtype)


def record(name, run, reference=None):
    try:
        outputs = tf.nest.flatten(run())
    except tf.errors.OpError:
        if IS_STOCK:  # It lacks some gradients.
            return
        raise
    for number, output in enumerate(outputs):
        narrow = output.dtype == tf.bfloat16
        results[f"{name} #{number}"] = (tf.cast(output, "float32") if narrow else output).numpy()
    if reference is not None and len(sys.argv) == 3 and sys.argv[2] == "1":
        references.update(
            {f"{name} #{n}": one for n, one in enumerate(tf.nest.flatten(reference()))}
        )


def wide(*arrays):
    return [array.astype("float64") for array in arrays]


def products():
    sizes = [(1, 1, 1), (1, 700, 300), (13, 33, 257), (200, 17, 600), (7, 10, 9000), (600, 500, 40)]
    sizes += [(1100, 1000, 4200), (0, 3, 2), (3, 2, 0), (5, 1, 7)]
    for (m, n, k), left, right, dtype in itertools.product(sizes, *[[False, True]] * 2, FLOATS):
        if m * n * k > 1e9 and (left or right or dtype == "float64"):
            continue
        a, b = draw(m, k, dtype=dtype), draw(k, n, dtype=dtype)
        record(
            f"{'long ' * (k > 500)}MatMul {m} {n} {k} {left} {right} {dtype}",
            lambda: tf.matmul(a.T if left else a, b.T if right else b, left, right),
            lambda: np.matmul(*wide(a, b)),
        )
    for shapes in [((3, 1, 5, 6), (4, 6, 7)), ((3, 5, 6), (6, 1)), ((1, 6), (2, 6, 20))]:
        a, b = (draw(*shape) for shape in shapes)
        record(f"BatchMatMul {shapes}", lambda: raw.BatchMatMulV2(x=a, y=b), lambda: a @ b)
    equations = [
        "abc,cde->abde",
        "aecd,abcd->acbe",
        "acbe,aecd->abcd",
        "ab,cd->",
        "aab->ba",
        "a,a->",
    ]
    equations += ["...a,...a->...", "a...b,b->...a", "ab->a", "a,b->ba"]
    for _ in range(150):
        left, right = ("".join(rng.permutation(list("abcde"))[: rng.randint(5)]) for _ in "lr")
        both = sorted({*left, *right})
        equations.append(f"{left},{right}->{''.join(rng.permutation(both)[: rng.randint(6)])}")
    for number, equation in enumerate(equations):
        size = dict(zip("abcde.", rng.choice([1, 2, 5, 18], 6)))
        subscripts = equation.partition("->")[0].replace("...", "..").split(",")
        operands = [draw(*(size[letter] for letter in one)) for one in subscripts]
        record(
            f"Einsum {number} {equation}",
            lambda: raw.Einsum(inputs=operands, equation=equation),
            lambda: np.asarray(np.einsum(equation, *wide(*operands))),
        )
    record("Einsum diagonal", lambda: raw.Einsum(inputs=[draw(3, 2)], equation="ab->aab"))


def convolved(x, w, grad, strides, dilations, pads, groups):
    """The output, and the gradients of the input and the filter."""
    x, w, grad = wide(np.pad(x, [(0, 0), *pads, (0, 0)], "constant"), w, grad)
    y, dx, dw = np.zeros(grad.shape), np.zeros(x.shape), np.zeros(w.shape)
    inputs, outputs = w.shape[-2], w.shape[-1] // groups
    for tap, group in itertools.product(np.ndindex(w.shape[:-2]), range(groups)):
        steps = zip(tap, dilations, strides, grad.shape[1:-1])
        window = [slice(t * d, t * d + s * n, s) for t, d, s, n in steps]
        at = (slice(None), *window, slice(group * inputs, (group + 1) * inputs))
        own = (..., slice(group * outputs, (group + 1) * outputs))
        y[own] += x[at] @ w[tap][own]
        dx[at] += grad[own] @ w[tap][own].T
        dw[tap][own] = x[at].reshape(-1, inputs).T @ grad[own].reshape(-1, outputs)
    inside = [slice(low, size - high) for (low, high), size in zip(pads, x.shape[1:])]
    return y, dx[(slice(None), *inside)], dw


def convolution(name, images, sizes, taps, strides, dilations, groups, inputs, outputs, padding):
    pads, counts = [], []
    for size, tap, stride, dilation in zip(sizes, taps, strides, dilations):
        reach = (tap - 1) * dilation + 1
        extra = max(0, (math.ceil(size / stride) - 1) * stride + reach - size)
        own = {"SAME": (extra // 2, extra - extra // 2), "VALID": (0, 0), "EXPLICIT": (3, 1)}
        pads.append(own[padding])
        counts.append((size + sum(pads[-1]) - reach) // stride + 1)
    dtype = FLOATS[rng.randint(2)]
    x = draw(images, *sizes, groups * inputs, dtype=dtype)
    w = draw(*taps, inputs, groups * outputs, dtype=dtype)
    grad = draw(images, *counts, groups * outputs, dtype=dtype)
    given = {"strides": [1, *strides, 1], "padding": padding, "dilations": [1, *dilations, 1]}
    if padding == "EXPLICIT":
        given["explicit_paddings"] = [0, 0, *itertools.chain(*pads), 0, 0]
    op, suffix, own = ("Conv2D", "", w) if len(sizes) == 2 else ("Conv3D", "V2", w)
    if name.startswith("depthwise"):
        op, own = "DepthwiseConv2dNative", w.reshape(*taps, groups, outputs)

    def run():
        back = {"out_backprop": grad, **given}
        return (
            getattr(raw, op)(input=x, filter=own, **given),
            getattr(raw, f"{op}BackpropInput{suffix}")(input_sizes=x.shape, filter=own, **back),
            tf.reshape(
                getattr(raw, f"{op}BackpropFilter{suffix}")(
                    input=x, filter_sizes=own.shape, **back
                ),
                w.shape,
            ),
        )

    if not (IS_STOCK and groups > 1):
        record(name, run, lambda: convolved(x, w, grad, strides, dilations, pads, groups))


def convolutions():
    for number in range(90):
        kind = ["plain", "depthwise", "volume"][number % 3]
        rank = 3 if kind == "volume" else 2
        strides, dilations = rng.randint(1, 4, (2, rank)).tolist()
        if kind != "plain":
            strides = strides[:1] * rank
        groups = {"plain": rng.choice([1, 1, 3]), "depthwise": rng.choice([1, 5, 37]), "volume": 1}
        convolution(
            f"{kind} convolution {number}",
            rng.randint(1, 4),
            rng.randint(10, 15, rank).tolist(),
            rng.randint(1, 5, rank).tolist(),
            strides,
            dilations,
            groups[kind],
            1 if kind == "depthwise" else rng.choice([1, 3, 40]),
            rng.choice([1, 1, 2] if kind == "depthwise" else [1, 7, 35]),
            rng.choice(["SAME", "VALID", "EXPLICIT"][: 3 if kind == "plain" else 2]),
        )
    convolution("long convolution", 8, [56, 56], [3, 3], [1, 1], [1, 1], 1, 32, 32, "SAME")
    convolution("depthwise, large", 4, [56, 56], [3, 3], [2, 2], [1, 1], 48, 1, 1, "SAME")


def fusions():
    """Grappler fuses these, and that must change no bit."""
    x, w, bias = (tf.constant(draw(*shape)) for shape in [(2, 9, 9, 20), (3, 3, 20, 40), (40,)])
    layers = {
        "Conv2D": lambda x: tf.nn.conv2d(x, w, 1, "SAME"),
        "MatMul": lambda x: tf.reshape(x, [-1, 20]) @ w[0, 0],
    }
    activations = [tf.identity, tf.nn.relu, tf.nn.relu6, tf.nn.elu, tf.nn.leaky_relu, tf.tanh]
    for (op, layer), activate in itertools.product(layers.items(), activations):

        def biased(x):
            return activate(tf.nn.bias_add(layer(x), bias))

        fused = tf.function(biased, autograph=False)(x)
        assert IS_STOCK or fused.numpy().tobytes() == biased(x).numpy().tobytes()
        record(f"fused {op} {activate.__name__}", lambda: fused)

    def chain(x):
        return tf.math.log1p(tf.square(tf.exp(-abs(x)) * 9)) + tf.round(tf.exp(x))

    assert IS_STOCK or np.array_equal(tf.function(chain, autograph=False)(x), chain(x))

    def normalized(x):
        y = layers["Conv2D"](x)
        return tf.nn.relu(
            tf.compat.v1.nn.fused_batch_norm(y, *[abs(bias)] * 4, is_training=False)[0]
        )

    record("fused batch norm", lambda: tf.function(normalized, autograph=False)(x))


def reductions():
    shapes = [(300000,), (3000, 70), (70, 3000), (5, 40, 3, 20, 2), (4, 1, 6), (0, 3), ()]
    for shape, dtype in itertools.product(shapes, FLOATS):
        x = draw(*shape, dtype=dtype)
        for count in range(len(shape) + 1):
            for axes in itertools.combinations(range(len(shape)), count):
                name, listed = f"{shape} {axes} {dtype}", np.int32(axes)
                exact = x.astype(np.longdouble)
                record(
                    f"{'long ' * int(np.prod([shape[axis] for axis in axes]) > 1000)}Sum {name}",
                    lambda: raw.Sum(input=x, axis=listed),
                    lambda: np.asarray(exact.sum(axes), "float64"),
                )
                for op in (raw.Mean, raw.Max, raw.Min, raw.Prod)[: 4 * (x.size < 1e5)]:
                    near_one = 1 + x / 1000
                    record(
                        f"{op.__name__} {name}",
                        lambda: op(input=near_one, axis=listed, keep_dims=True),
                    )
    for shape in [(500, 10), (3, 5000), (2, 3, 130), (0, 4)]:
        x = draw(*shape) * 20
        for op in (tf.nn.softmax, tf.nn.log_softmax, tf.nn.l2_loss):
            record(f"{op.__name__} {shape}", lambda: op(x))
    for layout in ("NHWC", "NCHW"):
        record(
            f"BiasAddGrad {layout}",
            lambda: raw.BiasAddGrad(out_backprop=draw(9, 30, 30, 20), data_format=layout),
        )


def batch_norms():
    for is_training, rate in [(True, 1.0), (True, 0.25), (False, 1.0)]:
        x, dy = tf.constant(draw(8, 20, 20, 24) + 2), draw(8, 20, 20, 24)
        scale, offset, mean, variance = tf.unstack(draw(4, 24) + 2)

        def run():
            with tf.GradientTape() as tape:
                tape.watch([x, scale, offset])
                outputs = tf.compat.v1.nn.fused_batch_norm(
                    x, scale, offset, mean, variance, 1e-3, "NHWC", is_training, None, rate
                )
            return [*outputs, *tape.gradient(outputs[0], [x, scale, offset], tf.constant(dy))]

        record(f"batch norm {is_training} {rate}", run)


def functions():
    def by_math(name):
        return np.vectorize(getattr(math, name), otypes=["float64"])

    def elu(x):
        return np.where(x < 0, np.expm1(x), x)

    known = {
        "Erf": by_math("erf"),
        "Erfc": by_math("erfc"),
        "Elu": elu,
        "Selu": lambda x: elu(x) * np.where(x < 0, 1.7580993408473768, 1.0507009873554805),
        "Inv": np.reciprocal,
        "Rsqrt": lambda x: 1 / np.sqrt(x),
        "Sigmoid": lambda x: np.exp(-np.logaddexp(0, -x)),
        "Softplus": lambda x: np.logaddexp(0, x),
    }
    names = [*known, "Cos", "Exp", "Expm1", "Log", "Log1p", "Reciprocal", "Sin", "Sqrt", "Tanh"]
    names += ["Tan"]
    edges = [0, -0.0, 1, -1, 2, -2, 3, 0.5, 10, 88.7, 709.7, 1e30, -1e30, np.inf, -np.inf, np.nan]
    for dtype in FLOATS:
        spread = np.ldexp(draw(20000, dtype=dtype), rng.randint(-30, 11, 20000))
        huge = np.ldexp(draw(500, dtype=dtype), rng.randint(np.finfo(dtype).maxexp - 2, size=500))
        x = np.concatenate([spread, draw(20000) * 8, huge, edges]).astype(dtype)
        for name in names:
            argument = {"features" if name in ("Elu", "Selu", "Softplus") else "x": x}
            exact = known.get(name) or getattr(np, name.lower())
            record(
                f"function {name} {dtype}",
                lambda: getattr(raw, name)(**argument),
                lambda: exact(x.astype("float64" if name[:3] == "Erf" else np.longdouble)),
            )
        base, power = (np.concatenate([draw(150) * 30, edges]).astype(dtype) for _ in "bp")
        record(
            f"function Pow {dtype}",
            lambda: tf.pow(base[:, None], power),
            lambda: np.power(base[:, None].astype(np.longdouble), power),
        )
        assert tf.pow(np.arange(1, 12).astype(dtype), 3).numpy().tolist() == [
            n**3 for n in range(1, 12)
        ]
    a, b = draw(3, 1, 5).round(), draw(4, 5) + 1
    record("Xlogy", lambda: [tf.math.xlogy(a, b), tf.math.xlog1py(a, b)])
    record("SoftplusGrad", lambda: raw.SoftplusGrad(gradients=b, features=b * 9))


def steps():
    scalars = {"lr": 0.1, "epsilon": 1e-3}
    adam = {"beta1_power": 0.8, "beta2_power": 0.9, "beta1": 0.9, "beta2": 0.99, **scalars}
    for op, slots, given in [
        ("Adam", ["m", "v"], adam),
        ("Adam", ["m", "v"], {"use_nesterov": True, **adam}),
        ("RMSProp", ["ms", "mom"], {"rho": 0.9, "momentum": 0.5, **scalars}),
        ("AdagradV2", ["accum"], scalars),
        ("KerasMomentum", ["accum"], {"lr": 0.1, "momentum": 0.5}),
        ("Momentum", ["accum"], {"lr": 0.1, "momentum": 0.5, "use_nesterov": True}),
        ("GradientDescent", [], {"alpha": 0.1}),
    ]:
        variables = {name: tf.Variable(draw(200003) + 1) for name in ["var", *slots]}
        before = variables["var"].read_value()
        handles = {name: variable.handle for name, variable in variables.items()}
        grad = {"grad" if slots else "delta": draw(200003)}
        getattr(raw, f"ResourceApply{op}")(**handles, **given, **grad)
        record(f"{op} {len(given)}", lambda: [before, *map(tf.identity, variables.values())])
    for shape, is_full in itertools.product([(30, 8), (2, 8, 30), (1, 1)], [False, True]):
        record(f"Qr {shape} {is_full}", lambda: tuple(tf.linalg.qr(draw(*shape), is_full)))


def narrow_types():
    for dtype in [tf.float16, tf.bfloat16][: 1 if tf.__version__.startswith("2.3.") else 2]:
        x, w = (tf.cast(draw(*shape), dtype) for shape in [(2, 9, 9, 30), (3, 3, 30, 8)])
        for name, op in {
            "MatMul": lambda x, w: x[0, 0] @ w[0, 0],
            "Conv2D": lambda x, w: tf.nn.conv2d(x, w, 1, "SAME"),
            "Sum": lambda x, w: tf.reduce_sum(x, [0, 1]),
            "Exp": lambda x, w: tf.exp(x),
        }.items():
            widened = [tf.cast(one, "float32") for one in (x, w)]
            found = op(x, w)
            assert IS_STOCK or np.array_equal(found, tf.cast(op(*widened), dtype)), name


def casts():
    values = np.tile([-1e30, -300.5, -1.9, 0.9, 100.7, 300, 1e30, np.inf, np.nan], 9001)
    for source, name in itertools.product(FLOATS, ["uint8", "int16", "int32", "int64"]):
        limits = np.iinfo(name)
        whole = [int(value) for value in np.nan_to_num(values[:9])]
        wanted = [min(max(number, limits.min), limits.max) for number in whole] * 9001
        assert IS_STOCK or tf.cast(values.astype(source), name).numpy().tolist() == wanted
    if hasattr(raw, "BatchMatMulV3"):
        a, b = tf.ones([1, 2, 3], "bfloat16"), tf.fill([1, 3, 2], np.int8(-2))
        record("bytes", lambda: raw.BatchMatMulV3(x=a, y=b, Tout="bfloat16"))


def stock_kernels():
    """Their vector bodies and scalar tails must agree, since threads move the line between them."""
    edges = np.float32([0, -0.0, 1, -1, 0.5, 2.5, 1e-20, -1e-20, 1e-30, 6, np.inf, np.nan])
    x, y = (
        np.concatenate([draw(50) * 8, one])
        for one in np.reshape(np.meshgrid(edges, edges), (2, -1))
    )
    unary = ["Abs", "Ceil", "Floor", "Neg", "Rint", "Round", "Sign", "Square", "Relu", "Relu6"]
    unary += ["LeakyRelu", "Softsign"]
    binary = ["AddV2", "Div", "DivNoNan", "FloorDiv", "FloorMod", "Maximum", "Minimum", "Mul"]
    binary += ["MulNoNan", "RealDiv", "SquaredDifference", "Sub", "Xdivy"]
    binary += [f"{op}Grad" for op in ["Relu", "Relu6", "LeakyRelu", "Softsign", "Elu", "Selu"]]
    binary += [f"{op}Grad" for op in ["Inv", "Reciprocal", "Rsqrt", "Sigmoid", "Sqrt", "Tanh"]]
    disagreeing = {}
    for name in unary + binary:
        op = getattr(raw, name).__wrapped__
        operands = [x, y][: 1 + (name in binary)]
        alone = np.concatenate([op(*(one[i : i + 1] for one in operands)) for i in range(len(x))])
        together = op(*(np.tile(one, 2000) for one in operands)).numpy()
        alone, together = (np.where(np.isnan(one), np.nan, one) for one in (alone, together))
        differs = np.tile(alone, 2000).view("int32") != together.view("int32")
        record(f"elementwise {name}", lambda: op(*(one[:50] for one in operands)))
        if differs.any():
            disagreeing[name] = x[differs[: len(x)]][:3], y[differs[: len(x)]][:3]
    assert IS_STOCK or not disagreeing, disagreeing

    images, ids = tf.constant(draw(6, 40, 40, 24)), rng.randint(9, size=6 * 40)
    boxes = abs(draw(50, 4))

    def rows(x):
        return tf.reshape(x, [len(ids), -1])

    for name, op in {
        "broadcast": lambda x: (x - x[:1, :1, :1]) * x[..., :1] / (2 + x[:, :1]),
        "subnormal": lambda x: x * 1e-20 * 1e-19 * 1e30,
        "AvgPool": lambda x: tf.nn.avg_pool2d(x, 3, 2, "SAME"),
        "MaxPool": lambda x: tf.nn.max_pool2d(x, 3, 2, "SAME"),
        "AvgPool3D": lambda x: tf.nn.avg_pool3d(x[None], 3, 2, "SAME"),
        "MaxPool3D": lambda x: tf.nn.max_pool3d(x[None], 3, 2, "SAME"),
        "MirrorPad": lambda x: tf.pad(x, [[0, 0], [9, 9], [9, 9], [0, 0]], "REFLECT"),
        "SparseSegmentMean": lambda x: tf.sparse.segment_mean(rows(x), ids, np.sort(ids)),
        "Cumsum": lambda x: tf.cumsum(x, 1),
        "Cumprod": lambda x: tf.math.cumprod(1 + x / 9, 3),
        "Tile": lambda x: tf.tile(x, [2, 1, 3, 1]),
        "ResizeBilinear": lambda x: tf.image.resize(x, [67, 55]),
        "CropAndResize": lambda x: tf.image.crop_and_resize(x, boxes, ids[:50] % 6, [7, 7]),
        "UnsortedSegmentSum": lambda x: tf.math.unsorted_segment_sum(rows(x), ids, 9),
        "SegmentMean": lambda x: tf.math.segment_mean(rows(x), np.sort(ids)),
        "ScatterNd": lambda x: tf.scatter_nd(ids[:, None], rows(x), [9, 960]),
        "cross-entropy": lambda x: tf.nn.sparse_softmax_cross_entropy_with_logits(ids, rows(x)),
    }.items():
        with tf.GradientTape() as tape:
            tape.watch(images)
            output = op(images)
        upstream = tf.constant(draw(*output.shape))
        record(name, lambda: [output, tape.gradient(output, images, upstream)])
    colors = tf.reshape(abs(images), [6, 80, 160, 3])
    record(
        "hue", lambda: [tf.image.adjust_hue(colors, 0.3), tf.image.adjust_saturation(colors, 1.5)]
    )
    record("ResizeBicubic", lambda: tf.image.resize(images, [67, 55], "bicubic"))
    weights, bins = draw(300000), rng.randint(9, size=300000)
    record(
        "DenseBincount", lambda: raw.DenseBincount(input=bins, size=np.int64(9), weights=weights)
    )
    record("AdjustContrast", lambda: tf.image.adjust_contrast(images[..., :3], 1.5))
    for dtype in FLOATS:
        for op in (tf.random.stateless_normal, tf.random.stateless_truncated_normal):
            record(f"{op.__name__} {dtype}", lambda: op([100003], [1, 2], dtype=dtype))


tf.config.threading.set_intra_op_parallelism_threads(int(sys.argv[2]))
if len(sys.argv) > 3:
    assert sys.modules["tensorflow.python._samebits"].use_instruction_set(sys.argv[3])
np.seterr(all="ignore")
for part in [products, convolutions, fusions, reductions, batch_norms, functions, steps]:
    part()
narrow_types()
casts()
stock_kernels()
with open(sys.argv[1], "wb") as file:
    saved = [
        {name: (str(one.dtype), one.shape, np.array(one).tobytes()) for name, one in arrays.items()}
        for arrays in (results, {name: np.asarray(one) for name, one in references.items()})
    ]
    pickle.dump(saved, file)
