"""Pipelines that are put together at random. This runs in a wheel's own Python.

random_pipelines.py patterns|serial-patterns|properties FIRST COUNT

A pattern says which of a pipeline's draws are equal. Serial ones are for stock, which is the oracle.
"""

import json
import random
import sys
import tempfile
import time
from typing import NamedTuple

import tensorflow as tf
from tensorflow.python.eager import context

tf.get_logger().setLevel("ERROR")
Dataset = tf.data.Dataset
DEPTH = 5
MOST = 60


class Above(NamedTuple):
    """What reads a dataset. Stock's own result depends on reading ahead in some of these places."""

    repeats: bool = False
    stops_early: bool = False
    stops_and_repeats: bool = False
    forks: bool = False


def recipe(rng, level, above=Above(), depth=DEPTH):  # noqa: B008
    """At level 0, every draw has stock's place in its stream. Level 1 has stock's own equalities."""
    if depth == 0:
        return ("draw", rng.random(), ("range", rng.randint(1, 6)))
    kinds = ["draw", "draw", "plain", "prefetch", "repeat", "repeat", "take", "zip", "concatenate"]
    if level > 0 or not above.stops_and_repeats:
        kinds += ["filter", "fixed_shuffle", "batch", "flat_map", "random_filter" * (level > 1)]
    if level > 0:
        kinds += ["twice", "interleave", "captured", "datasets" * (level > 1)]
    if level > 1 or not (above.stops_and_repeats or above.forks):
        kinds += ["cache", "one_after_itself"]
    if level > 1 or not (above.stops_early or above.forks):
        kinds += ["shuffle"]
    if level == 0 and above.stops_and_repeats:
        kinds = ["draw", "plain", "prefetch", "take"]
    kind = rng.choice([kind for kind in kinds if kind])
    if kind in ("repeat", "one_after_itself"):
        above = above._replace(repeats=True)
    if kind in ("take", "zip", "twice"):
        above = above._replace(stops_early=True, stops_and_repeats=above.repeats)
    if kind in ("twice", "captured"):
        above = above._replace(forks=True)
    count = 2 if kind in ("zip", "concatenate", "datasets") else 1
    inputs = [recipe(rng, level, above, rng.randint(depth // 2, depth - 1)) for _ in range(count)]
    return (kind, rng.random(), *inputs)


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
    options.experimental_optimization.apply_default_optimizations = bool(ahead)
    for one in (dataset, dataset, twin):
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
    iterator = iter(start(4))
    before = rows(iterator, stop)
    with tempfile.TemporaryDirectory() as folder:
        path = tf.train.Checkpoint(iterator=iterator).write(folder + "/saved")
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
