"""Each returns elements a second, over one whole epoch with the making of its iterator."""

import time

import numpy as np
import tensorflow as tf

SIDE = 224


def inception_crop(place):
    def augment(image):
        begin, size, _ = tf.image.sample_distorted_bounding_box(
            tf.shape(image), [[[0.0, 0, 1, 1]]], seed=1, area_range=[0.08, 1]
        )
        image = tf.image.resize(tf.slice(image, begin, size), [SIDE, SIDE]) / 255
        image = tf.image.random_brightness(tf.image.random_flip_left_right(image), 0.1)
        return tf.image.random_hue(tf.image.random_saturation(image, 0.5, 1.5), 0.2)

    return _rate(_photo(), augment)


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
    return _rate(0.0, lambda x: x + tf.random.uniform([]), count=50_000)


def _photo():
    return tf.constant(np.random.RandomState(0).randint(0, 256, (375, 500, 3), "uint8"))


def _rate(element, function, count=3200):
    tf.random.set_seed(1)
    dataset = tf.data.Dataset.from_tensors(element).repeat(count)
    dataset = dataset.map(function, tf.data.experimental.AUTOTUNE)
    started = time.perf_counter()
    for _ in dataset.batch(32):
        pass
    return count / (time.perf_counter() - started)
