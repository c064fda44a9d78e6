"""stateful-random and exact resumes, as users meet them. This runs in a wheel's own Python."""

import os
import unittest
from unittest import mock

import numpy as np
from random_maps import IMAGE, LINE, Dataset, Test, mapped, since, tf, v1, values, warnings
from tensorflow.python._samebits import switch

SIZES = np.tile(np.array([90_000, 10], "int32"), 16)


def keras_layer(name, *arguments, **options):
    layers = tf.keras.layers
    kind = getattr(layers, name, None) or getattr(layers.experimental.preprocessing, name)
    return kind(*arguments, **options)


def slow_or_quick(size):
    """Every other iteration reaches its generator late."""
    return tf.random.normal([tf.reduce_sum(tf.ones([size], tf.int32)) * 0 + 2], seed=7)


class Loops(Test):
    def in_order(self):
        self.reseed()
        draw = tf.function(lambda: tf.random.normal([2], seed=7))
        return [draw() for _ in SIZES]

    def test_in_a_function_and_once_it_is_saved(self):
        module = tf.Module()
        module.run = tf.function(
            lambda: tf.map_fn(slow_or_quick, SIZES, tf.float32), input_signature=[]
        )
        self.same(module.run(), self.in_order())
        if LINE >= (2, 0):
            # Another, that is traced and saved with no patch active.
            module.run = tf.function(module.run.python_function, input_signature=[])
            with mock.patch.object(switch, "is_on", bool):
                tf.saved_model.save(module, self.folder)
            self.reseed()
            self.same(tf.saved_model.load(self.folder).run(), self.in_order())

    def test_in_a_v1_graph_that_was_built_elsewhere(self):
        v1.disable_control_flow_v2() if LINE >= (1, 15) else None
        self.addCleanup(getattr(v1, "enable_control_flow_v2", int))
        with tf.Graph().as_default() as built:
            v1.set_random_seed(1)
            name = tf.map_fn(slow_or_quick, SIZES, tf.float32).name
        with tf.Graph().as_default(), v1.Session() as session:
            tf.import_graph_def(built.as_graph_def(), name="")
            found = session.run(name)
        self.same(found, self.in_order())

    def test_a_loop_with_no_random_op_stays_parallel(self):
        traced = tf.function(lambda: (tf.map_fn(tf.square, SIZES), tf.random.uniform([])))
        traced()
        ops = traced.get_concrete_function().graph.get_operations()
        loops = [op for op in ops if op.type in ("While", "StatelessWhile", "Enter")]
        self.assertEqual({op.get_attr("parallel_iterations") for op in loops}, {10})


class Pools(Test):
    def test_with_no_seed_they_repeat_and_are_new_in_each_call(self):
        image = np.zeros([1, 60, 60, 1], "float32")
        pools = [api.nn.fractional_max_pool for api in (tf, v1)] + [tf.nn.fractional_avg_pool]

        def regions(seed):
            self.reseed(seed)
            calls = [lambda x, pool=pool: pool(x, [1, 1.5, 1.5, 1])[1] for pool in pools]
            calls.append(tf.function(calls[2]))
            return np.array([np.array(call(image)) for call in calls * 2])

        first = regions(1)
        self.same(regions(1), first)
        self.assertEqual(len(np.unique([*first[::4], *first[3::4], regions(2)[0]], axis=0)), 5)


@since(2, 3)
class Layers(Test):
    KINDS = (("RandomFlip",), ("RandomContrast", 0.3), ("RandomRotation", 0.3), ("Dropout", 0.5))

    def test_twins_agree_eagerly(self):
        for kind in self.KINDS:
            with self.subTest(kind[0]):
                twins = [keras_layer(*kind, seed=7) for _ in range(2)]
                if kind[0] == "RandomFlip" and hasattr(twins[0], "augment_image"):
                    continue  # That Keras ignores the seed, and flips by NumPy's generator.
                found = np.array([[f(IMAGE[None], training=True) for f in twins] for _ in range(9)])
                self.same(found[:, 0], found[:, 1])
                self.assertGreater(len(np.unique(found[:, 0], axis=0)), 1)

    def turned(self, layer, calls=4):
        return mapped(lambda _: layer(IMAGE[None], training=True)[0, 2, 2, 0], calls, 20)

    def test_in_a_map_they_stay_parallel_and_go_on_as_on_stock(self):
        with warnings() as warned:
            layer, twin = (keras_layer("RandomRotation", 0.3, seed=7) for _ in range(2))
            self.turned(layer)  # A map that is never read changes nothing.
            views = Dataset.zip((self.turned(layer), self.turned(twin, None), self.turned(layer)))
        self.assertEqual(warned, [])
        first = values(views)
        tf.random.set_seed(1)
        found = np.concatenate([first, values(views)])
        self.same(found[:, 0], found[:, 1])
        self.distinct(found[:, 1:])

    def test_each_use_of_one_layer_draws_anew(self):
        layer = keras_layer("RandomRotation", 0.3, seed=7)
        uses = [self.turned(layer), self.turned(layer)]
        uses += [self.turned(layer).cache(), self.turned(layer).cache()]
        uses.append(uses[0].map(lambda x: (x, layer(IMAGE[None], training=True)[0, 2, 2, 0])))
        self.distinct(*map(values, uses))

    def test_with_no_seed_they_repeat_and_are_independent(self):
        def make(calls):
            layers = [keras_layer("RandomRotation", 0.3) for _ in range(2)]
            return Dataset.zip(tuple(self.turned(layer, calls) for layer in layers))

        self.distinct(self.repeatable(make))


class StoppedError(Exception):
    pass


@since(2, 3)
class Resume(Test):
    def start(self):
        tf.keras.backend.clear_session()
        self.reseed()
        turn = keras_layer("RandomRotation", 0.1)

        def augment(x):
            image = turn(tf.image.random_brightness(IMAGE, 0.2)[None], training=True)[0]
            return image, tf.cast([x], tf.float32)

        data = Dataset.range(10).shuffle(10).map(augment, 4).batch(4).prefetch(2)
        layers = [("RandomZoom", 0.2), ("Flatten",), ("Dropout", 0.5), ("Dense", 4)]
        layers = [keras_layer(*kind) for kind in layers]
        layers += [keras_layer("Dropout", 0.2, seed=3), keras_layer("Dense", 1)]
        model = tf.keras.Sequential([tf.keras.Input(IMAGE.shape), *layers])
        model.compile("adam", "mse")
        return data, model

    def weights(self, model):
        return np.concatenate([np.ravel(one.numpy()) for one in model.trainable_variables])

    def loop(self, name, stop, traced, recipe=True):
        data, model = self.start()
        iterator, step = iter(data.repeat()), tf.Variable(0)
        checkpoint = tf.train.Checkpoint(
            model=model, optimizer=model.optimizer, iterator=iterator, step=step
        )
        manager = tf.train.CheckpointManager(checkpoint, os.path.join(self.folder, name), 1)
        checkpoint.restore(manager.latest_checkpoint)

        def train(images, labels):
            with tf.GradientTape() as tape:
                noisy = images + tf.random.normal(tf.shape(images))
                loss = tf.reduce_mean(tf.square(model(noisy, training=True) - labels))
            gradients = tape.gradient(loss, model.trainable_variables)
            model.optimizer.apply_gradients(zip(gradients, model.trainable_variables))

        train = tf.function(train) if traced else train
        while step < stop:
            if recipe:
                tf.determinism.set_step(step, model)
            train(*next(iterator))
            step.assign_add(1)
        manager.save()
        return self.weights(model)

    def test_a_custom_loop(self):
        for traced in (False, True):
            whole = self.loop(f"whole{traced}", 7, traced)
            for stop in (2, 3):
                self.loop(f"broken{traced}", stop, traced)
            self.same(self.loop(f"broken{traced}", 7, traced), whole)

    def test_a_custom_loop_needs_the_recipe(self):
        whole = self.loop("whole", 4, False, recipe=False)
        self.loop("broken", 2, False, recipe=False)
        self.assertFalse(np.array_equal(self.loop("broken", 4, False, recipe=False), whole))

    def fit(self, stop=None, order=1):
        data, model = self.start()
        callbacks = tf.keras.callbacks
        backup = getattr(callbacks, "BackupAndRestore", None)
        backup = backup or callbacks.experimental.BackupAndRestore

        def interrupt(batch, logs):
            if model.optimizer.iterations.numpy() == stop:
                raise StoppedError

        used = [backup(self.folder), tf.determinism.keras_callback()][::order]
        used.append(callbacks.LambdaCallback(on_batch_end=interrupt))
        model.fit(data, epochs=4, validation_data=data, verbose=0, callbacks=used)
        return self.weights(model)

    def test_fit(self):
        if hasattr(tf.keras, "version") and np.__version__ < "2":
            # Recent Keras cannot save weights with NumPy 1, on stock either.
            tf.keras.Variable.__array__ = lambda self, dtype=None: np.asarray(self.numpy(), dtype)
        whole = self.fit()
        with self.assertRaises(StoppedError):
            self.fit(stop=8)
        with self.assertRaisesRegex(RuntimeError, "after BackupAndRestore"):
            self.fit(order=-1)
        self.same(self.fit(), whole)

    def test_steps_differ_and_seeds_still_agree(self):
        traced = tf.function(lambda: [tf.random.uniform([2], seed=7) for _ in range(2)])
        found = []
        for step in (1, 2, 1):
            tf.determinism.set_step(step)
            found.append([*traced(), *traced(), tf.random.uniform([2]), tf.random.uniform([2])])
        found = np.array(found)
        self.same(found[0], found[2])
        self.same(found[:, 0], found[:, 1])
        self.distinct(found[:2, [0, 2, 4, 5]])

    def test_set_step_refuses_what_would_not_work(self):
        with self.assertRaisesRegex(RuntimeError, "Call it outside"):
            tf.function(lambda: tf.determinism.set_step(1))()
        with self.assertRaises(TypeError):
            tf.determinism.set_step(1.5)
        tf.random.set_seed(None)
        with self.assertRaisesRegex(RuntimeError, "needs a seed"):
            tf.determinism.set_step(1)


if __name__ == "__main__":
    unittest.main()
