"""stored_pipelines.py write FOLDER, or read FOLDER SCRATCH

The folders in tests/wheels/stored were written by the wheels that they are named for.
"""

import sys
import time

import tensorflow as tf

Dataset = tf.data.Dataset
ROWS = 40


def draw(x):
    return x, tf.random.uniform([])


def drawn_for_each(x):
    drawn = tf.random.uniform([])
    return Dataset.range(3).map(lambda y: (x * 3 + y, drawn))


def captured():
    inner = Dataset.range(6).shuffle(6, reshuffle_each_iteration=False).map(draw)
    return Dataset.range(9).interleave(lambda _: inner, 2, num_parallel_calls=2)


# Each with the number of elements that were read before it was saved.
PIPELINES = {
    "fused": (7, lambda: Dataset.range(100).map(draw, 4).batch(2).repeat()),
    "ended": (5, lambda: Dataset.range(6).map(draw, 4).repeat()),
    "shuffled": (9, lambda: Dataset.range(7).shuffle(7).repeat().map(draw)),
    "two_maps": (
        3,
        lambda: Dataset.zip((Dataset.range(50).map(draw),) * 2).map(lambda a, _: draw(a[0])),
    ),
    "flat": (4, lambda: Dataset.range(20).flat_map(drawn_for_each)),
    "captured": (5, lambda: captured().repeat()),
    # Stock adds a prefetch at the end, or not, by which op is last.
    "batch_last": (3, lambda: Dataset.range(100).shuffle(9).map(draw, 4).batch(2)),
    "interleave_last": (5, captured),
}


def start(name):
    tf.determinism.enable(seed=1)
    iterator = iter(PIPELINES[name][1]())
    return iterator, tf.train.Checkpoint(iterator=iterator)


def rows(iterator, count):
    return [next(iterator)[0].numpy().tolist() for _ in range(count)]


def write(folder):
    for name, (done, _) in PIPELINES.items():
        iterator, checkpoint = start(name)
        rows(iterator, done)
        time.sleep(0.2)
        checkpoint.write(f"{folder}/{name}")
    module = tf.Module()
    module.data = Dataset.range(4).map(draw).batch(4)
    module.held = tf.function(lambda: next(iter(module.data)), input_signature=[])
    module.built = tf.function(
        lambda: next(iter(Dataset.range(4).map(draw).batch(4))), input_signature=[]
    )
    tf.saved_model.save(module, f"{folder}/model")


def read(folder, scratch):
    for name, (done, _) in PIPELINES.items():
        whole = rows(start(name)[0], ROWS)
        iterator, checkpoint = start(name)
        checkpoint.restore(f"{folder}/{name}")
        found = rows(iterator, 1)
        # What is saved next, in the same pass, must open too.
        again = checkpoint.write(f"{scratch}/{name}")
        iterator, checkpoint = start(name)
        checkpoint.restore(again)
        assert found + rows(iterator, ROWS - done - 1) == whole[done:], name
    module = tf.saved_model.load(f"{folder}/model")
    for numbers, draws in (module.held(), module.built()):
        assert numbers.numpy().tolist() == [0, 1, 2, 3] and len(set(draws.numpy())) == 4


if __name__ == "__main__":
    {"write": write, "read": read}[sys.argv[1]](*sys.argv[2:])
