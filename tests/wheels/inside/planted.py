"""A small training script with one fault planted: planted.py FAULT STYLE [mended]."""

import multiprocessing
import os
import random
import sys
import time

import numpy as np

FAULT, STYLE = sys.argv[1:3]
MENDED = "mended" in sys.argv
STEPS = int(os.environ.get("STEPS", "3"))
RNG = np.random.RandomState(0)
IMAGES = RNG.rand(2, 16, 16, 64).astype("float32")
BOXES = (RNG.uniform(0, 0.3, (256, 4)) + np.array([0, 0, 0.7, 0.7])).astype("float32")


def jitter(task):
    if MENDED:
        np.random.seed(task)
    return np.random.rand()  # draws from numpy


def generate():
    for _ in range(STEPS):
        yield IMAGES + random.random()  # draws from random


def batches(tf):
    if FAULT == "generator":
        return tf.data.Dataset.from_generator(generate, tf.float32, IMAGES.shape)
    if FAULT == "map":
        rows = tf.data.Dataset.from_tensor_slices(IMAGES.reshape(-1, 64)).repeat(STEPS)
        noisy = rows.map(lambda row: row + tf.random.uniform([64]), 8)  # maps
        return noisy.batch(16).batch(16).batch(2)
    if FAULT == "worker":
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            return [IMAGES + shift for shift in pool.map(jitter, range(STEPS))]
    if FAULT == "set":
        names = {f"class {number}" for number in range(16)}
        labels = [float(name.split()[1]) for name in (sorted(names) if MENDED else names)]
        return [IMAGES * np.float32(labels)[:, None]] * STEPS
    return [IMAGES] * STEPS


def forward(tf, features):
    features = features * 2
    if FAULT == "crop":
        features = tf.image.crop_and_resize(features, BOXES, [0] * 256, [14, 14])  # crops
    if FAULT == "nearest":
        features = tf.image.resize(features, [40, 40], "nearest")  # resizes
        features += np.linspace(0, 3, 1600, dtype="float32").reshape(40, 40, 1)
    if FAULT == "op":
        features = features + tf.random.normal([64])  # draws from tensorflow
    if FAULT == "loop":
        rows = tf.reshape(features, [64, -1])
        return tf.map_fn(lambda row: row * tf.random.uniform([512]), rows)  # loops
    if FAULT == "order":
        # Independent ops, in an order that changes.
        scales = sorted(range(8), key=lambda _: os.urandom(1))
        scaled = {scale: features * float(scale) for scale in scales}
        features = scaled[3] - scaled[2]
    return tf.sin(features)


def train(tf):
    weights = tf.Variable(RNG.randn(16, 16, 64).astype("float32"))

    def step(images):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(forward(tf, images * weights))
        weights.assign_sub(1e-4 * tape.gradient(loss, weights))
        return loss

    step = tf.function(step) if STYLE == "function" else step
    for images in batches(tf):
        print(f"loss {float(step(images)):.0f}"[:6])


def loader(tf):
    class Batches(tf.keras.utils.Sequence):
        def __len__(self):
            return 24

        def __getitem__(self, index):
            time.sleep(os.urandom(1)[0] / 20_000)
            return IMAGES * np.random.rand(), np.zeros([2, 1])  # draws in a thread

    np.random.seed(0)
    return Batches()


def fit(tf):
    class Layer(tf.keras.layers.Layer):
        def build(self, shape):
            self.kernel = self.add_weight(name="kernel", shape=shape[1:], initializer="ones")

        def call(self, images):
            return tf.reduce_sum(forward(tf, images * self.kernel)) * tf.ones([2, 1])

    model = tf.keras.Sequential([tf.keras.Input(IMAGES.shape[1:]), Layer()])
    model.compile(tf.keras.optimizers.SGD(1e-6), "mae")
    if FAULT == "loader":
        return model.fit(loader(tf), workers=4)
    data = batches(tf)
    data = tf.data.Dataset.from_tensor_slices(np.float32(data)) if isinstance(data, list) else data
    return model.fit(data.map(lambda images: (images, tf.zeros([2, 1]))))


def run_session(tf):
    v1 = tf.compat.v1
    v1.disable_v2_behavior()
    ids, table = v1.placeholder("int32", [20_000]), v1.Variable(IMAGES[0, 0])
    loss = tf.reduce_sum(tf.sin(tf.nn.embedding_lookup(table, ids) * RNG.rand(20_000, 1)))
    step = v1.train.GradientDescentOptimizer(1e-3).minimize(loss)  # descends
    with v1.Session(config=v1.ConfigProto(intra_op_parallelism_threads=8)) as session:
        session.run(table.initializer)
        for _ in range(STEPS):
            session.run(step, {ids: RNG.randint(16, size=20_000)})


def main():
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(8)
    tf.config.threading.set_inter_op_parallelism_threads(8)
    if MENDED or FAULT != "generator":
        random.seed(0)
    if MENDED or FAULT != "op":
        tf.random.set_seed(0)
    {"fit": fit, "session": run_session}.get(STYLE, train)(tf)


if __name__ == "__main__":
    main()
