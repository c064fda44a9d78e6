"""Each returns elements a second, over one whole epoch with the making of its iterator."""

import time

import numpy as np
import tensorflow as tf

SIDE = 224


def inception_crop(place):
    """As in Inception's recipe, the order of the colour changes is drawn too."""

    def augment(image):
        image = _crop_and_flip(image)
        return tf.cond(
            tf.random.uniform([]) < 0.5,
            lambda: _recolour(tf.image.random_brightness(image, 0.1)),
            lambda: tf.image.random_brightness(_recolour(image), 0.1),
        )

    return _rate(_photo(), augment)


def straight_crop(place):
    """With no `cond`, stock's deterministic mode can draw serially and do the rest in parallel."""
    return _rate(_photo(), lambda x: _recolour(tf.image.random_brightness(_crop_and_flip(x), 0.1)))


def conditional(place):
    def maybe(change, image):
        return tf.cond(tf.random.uniform([]) < 0.5, lambda: change(image), lambda: image)

    def augment(image):
        image = tf.image.resize(image, [SIDE, SIDE]) / 255
        image = maybe(lambda x: tf.image.random_hue(x, 0.1), image)
        image = maybe(lambda x: tf.image.random_saturation(x, 0.5, 1.5), image)
        return maybe(lambda x: tf.image.random_contrast(x, 0.5, 1.5), image)

    return _rate(_photo(), augment)


def gaussian_noise(place):
    image = tf.image.resize(_photo(), [SIDE, SIDE])
    return _rate(image, lambda x: x + tf.random.normal(tf.shape(x), stddev=5))


def jpeg_flip(place):
    def augment(encoded):
        return tf.image.random_flip_left_right(tf.io.decode_jpeg(encoded, 3))

    return _rate(tf.io.encode_jpeg(_photo()), augment)


def trivial(place):
    return _rate(0.0, lambda x: x + tf.random.uniform([]), count=20_000)


def nested(place):
    """A small random map in each of flat_map's datasets, as for the crops of one picture."""

    def crops(index):
        return tf.data.Dataset.range(10).map(lambda x: tf.random.uniform([]))

    tf.random.set_seed(1)
    return _timed(tf.data.Dataset.range(1000).flat_map(crops), 10_000)


def new_iterator(place):
    """Each element is the first of a new iterator."""
    tf.random.set_seed(1)
    dataset = tf.data.Dataset.range(64).shuffle(64).map(lambda x: tf.random.uniform([]), 2).batch(8)
    next(iter(dataset))
    started = time.perf_counter()
    for _ in range(50):
        next(iter(dataset))
    return 50 / (time.perf_counter() - started)


def _crop_and_flip(image):
    begin, size, _ = tf.image.sample_distorted_bounding_box(
        tf.shape(image), [[[0.0, 0, 1, 1]]], seed=1, area_range=[0.08, 1]
    )
    crop = tf.image.resize(tf.slice(image, begin, size), [SIDE, SIDE]) / 255
    return tf.image.random_flip_left_right(crop)


def _recolour(image):
    return tf.image.random_hue(tf.image.random_saturation(image, 0.5, 1.5), 0.2)


def _photo():
    return tf.constant(np.random.RandomState(0).randint(0, 256, (375, 500, 3), "uint8"))


def _rate(element, function, count=640):
    tf.random.set_seed(1)
    dataset = tf.data.Dataset.from_tensors(element).repeat(count)
    return _timed(dataset.map(function, tf.data.experimental.AUTOTUNE), count)


def _timed(dataset, count):
    started = time.perf_counter()
    for _ in dataset.batch(32):
        # Not after the loop: an iterator's end waits for its autotuner, for up to seconds.
        ended = time.perf_counter()
    return count / (ended - started)
