"""Pipelines that are put together at random. This runs in a wheel's own Python.

random_pipelines.py patterns|serial-patterns|properties FIRST COUNT

A pattern says which of a pipeline's draws are equal. Serial ones are for stock, the oracle.
"""

import json
import random
import sys
import tempfile
import time

import tensorflow as tf
from tensorflow.python.eager import context

tf.get_logger().setLevel("ERROR")
Dataset = tf.data.Dataset
DEPTH = 5
MOST = 60
WITH_TWO_INPUTS = ("zip", "concatenate", "datasets")


def allowed(level, above):
    """The kinds of dataset that may be read by those `above`, which are listed from the top.

    At level 0, every draw has the place in its stream that it has on stock. At level 1 it need not,
    but each map's draws are equal where stock's are. Level 2 has what stock leaves to chance.
    """
    stops = [at for at, kind in enumerate(above) if kind in ("take", "zip", "twice")]
    stops_in_each_pass = bool(stops) and "repeat" in above[: stops[-1]]
    is_shared = bool({"twice", "one_after_itself", "captured"} & set(above))
    kinds = ["draw", "draw", "plain", "prefetch", "take"]
    if level > 0 or not stops_in_each_pass:
        kinds += ["repeat", "repeat", "zip", "concatenate", "filter", "batch", "flat_map"]
        kinds += ["fixed_shuffle"]
        if level > 1 or "captured" not in above:
            kinds += ["twice", "one_after_itself"]
    if level > 0:
        kinds += ["interleave"]
    if level > 1 or (level > 0 and not is_shared):
        kinds += ["captured"]
    if level > 1 or not (stops_in_each_pass or is_shared):
        kinds += ["cache"]
    if level > 1 or not (stops or is_shared or {"concatenate", "interleave"} & set(above)):
        kinds += ["shuffle"]
    return kinds + ["random_filter", "datasets"] * (level > 1)


def recipe(rng, level, above=(), depth=DEPTH):
    if depth == 0:
        return ("draw", rng.random(), ("range", rng.randint(1, 6)))
    kind = rng.choice(allowed(level, above))
    depths = [rng.randint(depth // 2, depth - 1) for _ in range(1 + (kind in WITH_TWO_INPUTS))]
    return (kind, rng.random(), *(recipe(rng, level, (*above, kind), one) for one in depths))


def build(step, ahead, seed_of):
    """An element is a number and the draws made for it. With `ahead` 0, nothing reads ahead."""
    kind, number = step[:2]
    if kind == "range":
        return Dataset.range(number).map(lambda x: (x, tf.zeros([x * 0], tf.float64)))
    first, *others = (build(one, ahead, seed_of) for one in step[2:])
    size, calls = 1 + int(number * 4), ahead or None

    def uniform():
        return tf.random.uniform([], dtype=tf.float64, seed=seed_of(number))

    def draw(x, drawn):
        return x, tf.concat([drawn, [uniform()]], 0)

    def joined(a, b):
        return a[0] + b[0], tf.concat([a[1], b[1]], 0)

    def inner(x, drawn):
        return Dataset.from_tensors((x, drawn)).repeat(x % 3).map(draw, calls)

    makers = {
        "draw": lambda: first.map(draw, calls),
        "plain": lambda: first.map(lambda x, drawn: (x + 1, drawn), calls),
        "prefetch": lambda: first.prefetch(ahead) if ahead else first,
        "repeat": lambda: first.repeat(2 + size % 2),
        "take": lambda: first.take(size),
        "zip": lambda: Dataset.zip((first, others[0])).map(joined),
        "twice": lambda: Dataset.zip((first, first)).map(joined),
        "concatenate": lambda: first.concatenate(others[0]),
        "one_after_itself": lambda: first.concatenate(first),
        "filter": lambda: first.filter(lambda x, _: x % 3 != size % 3),
        "random_filter": lambda: first.filter(lambda *_: uniform() < 0.8),
        "shuffle": lambda: first.shuffle(size + 1, seed=size),
        "fixed_shuffle": lambda: first.shuffle(size + 1, size, reshuffle_each_iteration=False),
        "batch": lambda: first.padded_batch(size, ([], [None])).map(
            lambda x, drawn: (x[0], tf.reshape(drawn, [-1]))
        ),
        "cache": first.cache,
        "flat_map": lambda: first.flat_map(inner),
        "interleave": lambda: first.interleave(inner, 4, 1, calls),
        "captured": lambda: Dataset.range(size).interleave(lambda _: first, 4, 2, calls),
        "datasets": lambda: Dataset.from_tensor_slices([first, *others]).interleave(
            lambda one: one.take(size).repeat(2), 4, 1, calls
        ),
    }
    return makers[kind]()


def rows(iterator, count=MOST):
    return [
        (int(x), [d for d in drawn.numpy() if d]) for _, (x, drawn) in zip(range(count), iterator)
    ]


def own_seed(number):
    return 1 + int(number * 1e6)


def pattern(number, ahead):
    """Of two iterators over a pipeline, and of one over its twin."""
    level = number % 2
    step, names, found = recipe(random.Random(number), level), {}, []
    # With one seed, or with none, the draws of different maps agree too.
    seed_of = own_seed if level else [lambda _: 7, lambda _: None][number // 2 % 2]
    tf.random.set_seed(1)
    dataset, twin = (build(step, ahead, seed_of) for _ in range(2))
    options = tf.data.Options()
    if not ahead:
        options.experimental_optimization.map_parallelization = False
        options.experimental_optimization.map_and_batch_fusion = False
    # A second iterator over a repeated shuffle does not start where stock's first had read to.
    again = [] if "'shuffle'" in str(step) and "'repeat'" in str(step) else [dataset]
    for one in (dataset, *again, twin):
        drawn = rows(iter(one.with_options(options)), 10**6)
        found.append([(x, [names.setdefault(d, len(names)) for d in row]) for x, row in drawn])
    return step, found


def check_properties(number):
    rng = random.Random(number)
    step, seed_of = recipe(rng, 2), [own_seed, lambda _: None][number % 2]

    def start(ahead):
        tf.determinism.enable(1)
        return build(step, ahead, seed_of)

    def after_a_peek(dataset, pause):
        abandoned = iter(dataset)
        peeked = rows(abandoned, 1)
        time.sleep(pause)
        del abandoned
        return peeked, rows(iter(dataset))

    first = after_a_peek(start(1), 0)
    assert after_a_peek(start(4), 0.02) == first, f"Reading ahead changes {step}"

    whole = rows(iter(start(4)))
    stop = rng.randint(0, len(whole))
    stopped = start(4)
    iterator = iter(stopped)
    before = rows(iterator, stop)
    with tempfile.TemporaryDirectory() as folder:
        try:
            path = tf.train.Checkpoint(iterator=iterator).write(folder + "/saved")
        except tf.errors.FailedPreconditionError as error:
            assert "whose elements are datasets" in error.message and "datasets" in str(step)
            return
        iterator = iter(start(4))
        tf.train.Checkpoint(iterator=iterator).restore(path)
    after = rows(iterator, MOST - stop)
    assert before + after == whole, f"Stopping after {stop} changes {step}"


def with_one_config():
    """Before 2.7, stock would otherwise give each pass either of two generators."""
    stock = context.Context.config.fget

    def config(self):
        made = stock(self)
        del made.device_count["CPU"]
        return made

    context.Context.config = property(config)


if __name__ == "__main__":
    mode, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    if mode == "serial-patterns":
        with_one_config()
    for number in range(first, first + count):
        if mode == "properties":
            check_properties(number)
        else:
            print(json.dumps(pattern(number, 4 if mode == "patterns" else 0)))
