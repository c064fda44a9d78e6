"""parallel-map-random, as users meet it. This runs in a wheel's own Python, on any line."""

import contextlib
import gc
import itertools
import logging
import os
import tempfile
import time
import unittest

import numpy as np
import tensorflow

tensorflow.compat.v1.enable_v2_behavior()
tf, v1 = tensorflow.compat.v2, tensorflow.compat.v1
Dataset = tf.data.Dataset
AUTOTUNE = tf.data.experimental.AUTOTUNE
LINE = tuple(int(part) for part in tensorflow.__version__.split(".")[:2])
IMAGE = np.random.RandomState(0).rand(16, 16, 3).astype("float32")


def since(*line):
    return unittest.skipIf(line > LINE, f"TensorFlow has this from {line}")


rewritten = since(2, 3)


def uniform(_, seed=None):
    return tf.random.uniform([], dtype=tf.float64, seed=seed)


def looped(_, seed=None):
    return tf.map_fn(lambda x: uniform(x, seed), tf.zeros([6], tf.float64))


def values(dataset):
    rows = [[np.ravel(part) for part in tf.nest.flatten(element)] for element in dataset]
    return np.array([np.concatenate(row) for row in rows])


def mapped(function, calls=8, count=40, **options):
    return Dataset.range(count).map(function, num_parallel_calls=calls, **options)


def ops_of(dataset):
    graph = v1.GraphDef.FromString(dataset._as_serialized_graph().numpy())
    return {node.op for node in graph.node}


@contextlib.contextmanager
def warnings():
    found = []
    handler = logging.Handler()
    handler.emit = lambda record: found.extend(
        {record.getMessage()} if "serially" in record.msg else ()
    )
    logging.getLogger("tensorflow").addHandler(handler)
    yield found
    logging.getLogger("tensorflow").removeHandler(handler)


class Test(unittest.TestCase):
    def setUp(self):
        self.reseed()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = folder.name

    def reseed(self, seed=1):
        tf.determinism.enable(seed)

    def same(self, first, second):
        np.testing.assert_array_equal(first, second)

    def distinct(self, *arrays):
        whole = np.concatenate([np.ravel(array) for array in arrays])
        self.assertEqual(len(np.unique(whole)), len(whole))

    def repeatable(self, make, serial_for=None):
        """`make(calls)` gives a dataset. Returns its values."""
        found = []
        for calls in (None, 15, AUTOTUNE):
            self.reseed()
            with warnings() as warned:
                found.append(values(make(calls)))
            self.same(found[-1], found[0])
            if serial_for and calls:
                self.assertEqual(len(warned), 1, warned)
                self.assertRegex(warned[0], serial_for)
            elif LINE >= (2, 3):
                self.assertEqual(warned, [])
        return found[0]

    def repeatable_map(self, function, serial_for=None, count=40):
        return self.repeatable(lambda calls: mapped(function, calls, count), serial_for)


class Values(Test):
    def test_each_distribution_is_stocks(self):
        alpha, count = [[0.5, 4.0]], 4000
        draws = {
            "uniform": lambda n: tf.random.uniform([n], 2, 5),
            "half": lambda n: tf.random.uniform([n], dtype=tf.float16),
            "integers": lambda n: tf.random.uniform([n], 3, 9, tf.int64),
            "normal": lambda n: tf.random.normal([n], 1, 2),
            "truncated": lambda n: tf.random.truncated_normal([n]),
            "categorical": lambda n: tf.random.categorical([[0.0, 1.0, 2.0]], n)[0],
            "gamma": lambda n: tf.random.gamma([n], alpha, 2.0),
            "poisson": lambda n: tf.random.poisson([n], alpha, tf.int32),
            "shuffle": lambda n: tf.stack([tf.random.shuffle(tf.range(5))]),
        }
        for name, draw in draws.items():
            with self.subTest(name):
                ours = self.repeatable_map(lambda _, draw=draw: draw(1), count=200)
                many = mapped(lambda _, draw=draw: draw(1), count=count).batch(count)
                many = next(iter(many)).numpy()[:, 0].astype(float)
                stock = np.concatenate([draw(1) for _ in range(count)]).astype(float)
                self.assertEqual(many.shape, stock.shape)
                self.assertEqual(ours.dtype, draw(1).numpy().dtype)
                for quantile in np.quantile(stock, [0.1, 0.3, 0.5, 0.7, 0.9], axis=0):
                    gap = (many <= quantile).mean(0) - (stock <= quantile).mean(0)
                    self.assertLess(abs(gap).max(), 0.05)

    def test_the_image_ops(self):
        def augment(_):
            image = tf.image.random_crop(IMAGE, [12, 12, 3])
            image = tf.image.random_flip_left_right(tf.image.random_flip_up_down(image))
            image = tf.image.random_flip_left_right(image[None])[0]
            image = tf.image.random_hue(tf.image.random_brightness(image, 0.1), 0.04)
            image = tf.image.random_saturation(tf.image.random_contrast(image, 0.8, 1), 0.8, 1)
            return tf.image.random_jpeg_quality(image, 60, 90) if LINE >= (2, 1) else image

        self.assertEqual(len(np.unique(self.repeatable_map(augment), axis=0)), 40)

    def test_a_random_box_needs_no_op_seed(self):
        for api in (tf, v1):

            def box(_, api=api):
                return api.image.sample_distorted_bounding_box([99, 99, 3], [[[0.0, 0, 1, 1]]])[:2]

            serial_for = "SampleDistortedBoundingBox" if LINE < (2, 3) else None
            boxes = self.repeatable_map(lambda x, box=box: (box(x), box(x)), serial_for)
            self.assertGreater(len(np.unique(boxes.reshape(80, 6), axis=0)), 75)

    @rewritten
    def test_samplers_and_pools_stay_parallel(self):
        def draw(_):
            sampled = tf.random.uniform_candidate_sampler([[1]], 1, 5, False, 10**9)[0]
            return sampled, tf.nn.fractional_max_pool(IMAGE[None], [1, 1.5, 1.5, 1])[1][:9]

        found = self.repeatable_map(draw)
        self.distinct(found[:, :5])
        self.assertGreater(len(np.unique(found[:, 5:], axis=0)), 20)

    def test_a_seeded_branch_is_independent_of_the_draw_that_chose_it(self):
        def draw(x):
            return tf.cond(uniform(x, 7) < 0.5, lambda: uniform(x, 7), lambda: uniform(x, 8) + 1)

        found = values(mapped(draw, count=200))
        self.assertGreater(found[found < 1].max(), 0.5)

    @rewritten
    def test_one_seed_agrees_on_one_size_whether_or_not_that_is_known_early(self):
        def draw(x):
            return [tf.random.uniform([size], seed=7)[0] for size in (3, x * 0 + 3, 4)]

        found = values(mapped(draw))
        self.same(found[:, 0], found[:, 1])
        self.distinct(found[1:, 1:])

    def test_shuffling_takes_any_shape(self):
        for shape in ([], [0], [3, 0], [4, 2]):
            rows = np.arange(np.prod(shape)).reshape(shape).astype(str)
            for got in mapped(lambda _, rows=rows: tf.random.shuffle(rows), count=2):
                self.same(np.sort(np.array(got).astype(str), None), rows.ravel())
                self.assertEqual(got.shape, shape)

    def test_control_flow_and_nested_functions(self):
        inner = tf.function(lambda: uniform(0))
        inner()

        def branches(x):
            chosen = tf.cond(tf.equal(x % 2, 0), lambda: uniform(x), lambda: uniform(x) + 1)
            case = tf.switch_case(tf.cast(x % 2, tf.int32), [lambda: uniform(x), inner])
            return chosen, case, inner(), inner()

        def loops(x):
            return looped(x), looped(x), tf.map_fn(looped, tf.zeros([3], tf.float64))

        def until(x):
            first = [tf.zeros([], tf.float64)]
            return tf.while_loop(lambda s: s < 3 + uniform(x), lambda s: [s + uniform(x)], first)

        # Stock 1.14 crashes on the first.
        for function in (branches, loops, until)[LINE < (1, 15) :]:
            with self.subTest(function.__name__):
                self.distinct(self.repeatable_map(function))

    def test_ops_and_maps_are_independent(self):
        pair = mapped(lambda x: (uniform(x), uniform(x), uniform(x, seed=1), uniform(x, seed=2)))
        self.distinct(values(Dataset.zip((pair, mapped(uniform), mapped(uniform)))))

    def test_the_global_seed_decides(self):
        first = values(mapped(uniform))
        self.reseed(2)
        self.distinct(first, values(mapped(uniform)))

    def test_ops_with_one_seed_agree(self):
        cached = tf.function(lambda: uniform(0, seed=1))
        cached()
        found = self.repeatable_map(lambda x: (uniform(x, 1), uniform(x), uniform(x, 1), cached()))
        self.same(found[:, 0], found[:, 2])
        self.same(found[:, 0], found[:, 3])
        self.distinct(found[:, :2])
        found = self.repeatable_map(lambda x: (looped(x, 1), looped(x, 1)))
        self.same(found[:, :6], found[:, 6:])
        self.distinct(found[:, :6])

    def test_zipped_datasets_agree_in_every_epoch_even_after_a_peek(self):
        images = mapped(lambda x: uniform(x, 7), 15)
        masks = mapped(lambda x: (uniform(x), uniform(x, 7))[1], None)
        values(images.repeat(60).take(5))
        pairs = Dataset.zip((images, masks))
        for _ in range(2):
            found = values(pairs.repeat(2))
            self.same(found[:, 0], found[:, 1])
            self.distinct(found[:, 0])
            values(masks.repeat(50).batch(1000))

    def test_order_is_kept(self):
        def uneven(x):
            side = 1 + 300 * tf.cast(tf.equal(x % 5, 0), tf.int32)
            return x + tf.cast(tf.reduce_min(tf.eye(side) @ tf.zeros([side, side])), tf.int64)

        options = tf.data.Options()
        options.experimental_deterministic = False
        for function in (uneven, lambda x: uneven(x) + tf.cast(uniform(x), tf.int64)):
            self.same(values(mapped(function).with_options(options)).ravel(), range(40))
            if LINE >= (2, 2):
                self.same(values(mapped(function, deterministic=False)).ravel(), range(40))

    def test_no_seed_is_an_error_and_an_op_seed_is_one(self):
        tf.random.set_seed(None)
        for calls in (None, 4):
            with self.assertRaisesRegex(RuntimeError, "Random ops require a seed"):
                mapped(uniform, calls)
        self.same(*(values(mapped(lambda x: uniform(x, 3), calls)) for calls in (None, 4)))


class Epochs(Test):
    def test_repeat_gives_fresh_values(self):
        self.distinct(self.repeatable(lambda calls: mapped(uniform, calls).repeat(3)))

    @rewritten
    def test_a_new_iterator_gives_fresh_values(self):
        dataset = mapped(uniform)
        first = tf.function(lambda: next(iter(dataset)))
        built = tf.function(lambda: next(iter(mapped(uniform))))
        epochs = [values(dataset), values(dataset.batch(40)), values(dataset)]
        self.distinct(*epochs, first(), first(), built(), built())

    @rewritten
    def test_it_does_not_matter_how_far_the_last_iterator_read_ahead(self):
        found = []
        for ahead in (1, 30):
            self.reseed()
            dataset = mapped(lambda x: (x, uniform(x))[1], count=4).shuffle(4).repeat()
            abandoned = iter(dataset.prefetch(ahead))
            next(abandoned)
            time.sleep(0.3)
            found.append(values(dataset.take(12)))
        self.same(*found)

    @rewritten
    def test_setting_a_seed_again_starts_the_count_again(self):
        dataset = mapped(uniform)
        first, second = values(dataset), values(dataset)
        for reseed in (self.reseed, lambda: tf.random.set_seed(1)):
            reseed()
            self.same([values(dataset), values(dataset)], [first, second])
        self.reseed(2)
        self.distinct(first, second, values(dataset))

    def test_a_seed_that_the_program_set_replays(self):
        def inside(x):
            tf.random.set_seed(1)
            return uniform(x)

        datasets = [mapped(lambda x: uniform(x, 7)), mapped(inside), mapped(uniform)]
        tf.random.set_seed(1)
        datasets[2] = mapped(uniform)
        for dataset in datasets:
            both = values(dataset.repeat(2))
            self.distinct(both)
            self.same(values(dataset), both[:40])
            self.same(tf.function(lambda d=dataset: next(iter(d)))(), both[0, 0])

    def test_a_seeded_split_keeps_its_parts_apart(self):
        rows = mapped(lambda x: (x, uniform(x, 7)), count=200)
        train = values(rows.filter(lambda x, draw: draw < 0.8))[:, 0]
        valid = values(rows.filter(lambda x, draw: draw >= 0.8))[:, 0]
        self.same(sorted([*train, *valid]), range(200))

    @since(2, 0)
    def test_seeded_noise_gives_one_validation_score(self):
        data = mapped(lambda x: (tf.random.normal([5], seed=7), tf.ones([5]))).batch(8)
        model = tf.keras.Sequential([tf.keras.Input((5,)), tf.keras.layers.Dense(5)])
        model.compile("sgd", "mse")
        self.assertEqual(len({float(model.evaluate(data, verbose=0)) for _ in range(3)}), 1)

    @rewritten
    def test_masks_stay_aligned_after_a_peek_and_in_a_function(self):
        images, masks = (mapped(lambda x: uniform(x, 7), calls) for calls in (4, None))
        next(iter(images))
        self.same(values(images), values(masks))

        @tf.function
        def passes(images, masks):
            pairs = Dataset.zip((images.prefetch(8), masks)).take(10).repeat(3)
            return next(iter(pairs.batch(30)))

        for _ in range(3):
            image, mask = passes(images.repeat(), masks.repeat())
            self.same(image, mask)
            self.distinct(image)

    @rewritten
    def test_masks_stay_aligned_when_only_one_side_is_regrouped(self):
        images, masks = (mapped(lambda x: uniform(x, 7), count=10) for _ in range(2))
        found = values(Dataset.zip((images, masks.batch(4).unbatch())).repeat(3))
        self.same(found[:, 0], found[:, 1])

    @rewritten
    def test_two_views_of_one_dataset_differ_unless_it_is_seeded(self):
        def views(calls):
            view = mapped(lambda x: (uniform(x), uniform(x, 7)), calls).repeat().prefetch(AUTOTUNE)
            return Dataset.zip((view, Dataset.zip((view, view)))).take(100)

        found = self.repeatable(views)
        self.distinct(found[:, 0::2])
        self.same(found[:, 1], found[:, 5])

    @rewritten
    def test_shuffles_with_one_seed_stay_together(self):
        first, second, third = (Dataset.range(9).shuffle(9, seed=1) for _ in range(3))
        parts = (first.map(tf.abs).repeat().prefetch(20), second.repeat(), third.repeat(50))
        found = np.array([values(Dataset.zip(parts).take(18)) for _ in range(3)])
        self.same(found[..., 1:], found[..., :2])
        self.assertEqual(len(np.unique(found[..., 0].reshape(6, 9), axis=0)), 6)

    @rewritten
    def test_a_shuffle_in_a_function_is_fresh_unless_it_is_seeded(self):
        def orders(seed):
            def make(calls):
                def inner(_):
                    return Dataset.range(12).shuffle(12, seed).batch(12)

                return Dataset.range(3).interleave(inner, 15, 1, calls).repeat(2)

            return len(np.unique(self.repeatable(make), axis=0))

        self.assertEqual((orders(None), orders(3)), (6, 1))

    @rewritten
    def test_two_caches_of_one_map_differ(self):
        dataset = mapped(uniform)
        self.distinct(values(dataset.cache()), values(dataset.cache()))

    @rewritten
    def test_a_step_does_not_reach_into_a_scan(self):
        found = []
        for pause in (0, 0.02):
            self.reseed()
            scan = tf.data.experimental.scan(0, lambda state, x: (state, uniform(x)))
            found.append([])
            for step, value in enumerate(Dataset.range(9).apply(scan).prefetch(4)):
                time.sleep(pause)
                tf.determinism.set_step(step + 100 * bool(pause))
                found[-1].append(value)
        self.same(*found)

    @rewritten
    def test_a_random_filter_is_fresh_too(self):
        dataset = Dataset.range(200).filter(lambda x: uniform(x) < 0.5)
        self.assertNotEqual(values(dataset).tolist(), values(dataset).tolist())

    @rewritten
    def test_a_dataset_that_a_function_captures_or_reduces(self):
        def woven(calls):
            inner = mapped(uniform, calls, 5)
            return Dataset.range(8).interleave(lambda _: inner, 15, 1, calls).repeat(2)

        def reduced(calls):
            inner = mapped(uniform, calls, 5)
            return mapped(lambda _: inner.reduce(np.float64(0), tf.add), calls).repeat(2)

        self.distinct(self.repeatable(woven))
        self.distinct(self.repeatable(reduced))

    def test_datasets_inside_a_function_differ(self):
        def inner(calls):
            return lambda x: mapped(uniform, calls, 5).repeat(2)

        outer = Dataset.range(6)
        self.distinct(self.repeatable(lambda calls: outer.flat_map(inner(calls)).repeat(2)))
        self.distinct(self.repeatable(lambda calls: outer.interleave(inner(calls), 15, 1, calls)))

    def test_the_experimental_forms(self):
        fuse, weave = tf.data.experimental.map_and_batch, tf.data.experimental.parallel_interleave
        numbers = Dataset.range(40)
        self.distinct(self.repeatable(lambda n: numbers.apply(fuse(looped, 8, None, False, n))))
        each = weave(lambda x: Dataset.from_tensors(looped(x)), 8)
        self.distinct(self.repeatable(lambda _: numbers.apply(each)))


class State(Test):
    @rewritten
    def test_a_rewritten_map_stays_parallel(self):
        self.assertIn("ParallelMapDatasetV2", ops_of(mapped(looped)))

    def test_python_runs_serially(self):
        def draw(x):
            time.sleep(0.001 * (int(x) % 3 == 0))
            return np.random.rand()

        for call in (tf.py_function, tf.numpy_function):
            found = self.repeatable_map(
                lambda x, call=call: (call(draw, [x], tf.float64), looped(x)), "PyFunc"
            )
            self.same(found[:, 0], np.random.RandomState(1).rand(40))
            self.distinct(found)

    def test_a_generator_runs_serially(self):
        def make(calls):
            self.generator = tf.random.experimental.Generator.from_seed(1)  # 1.14 would drop it.
            return mapped(lambda _: self.generator.normal([50]), calls)

        self.repeatable(make, "Rng|Stateful")

    def test_each_epoch_of_a_serial_map_has_the_same_generator(self):
        def candidates(_):
            return tf.random.learned_unigram_candidate_sampler([[0]], 1, 4, True, 1000)[0]

        self.repeatable(lambda calls: mapped(candidates, calls, 2).repeat(20), "Sampler")

    def test_an_op_with_no_twin_runs_serially(self):
        def sample(_):
            return tf.random.learned_unigram_candidate_sampler([[1]], 1, 5, False, 1000)[0]

        self.repeatable_map(
            lambda x: tf.map_fn(sample, tf.zeros([8], tf.int64)), "CandidateSampler"
        )

    def test_a_map_with_no_state_is_left_alone(self):
        with warnings() as warned:
            found = ops_of(mapped(tf.square))
        self.assertFalse(found & {"TakeDataset", "OptionsDataset"})
        self.assertRegex(" ".join(found), "ParallelMap")
        self.assertEqual(warned, [])


class AsInStock(Test):
    def test_structures_and_captures(self):
        scale, weight = tf.constant(np.arange(2000.0)), tf.Variable(2.0, dtype=tf.float64)
        pairs = tf.lookup.KeyValueTensorInitializer(np.arange(3), np.arange(3) + 10)
        table = tf.lookup.StaticHashTable(pairs, -1)
        elements = {
            "sparse": tf.SparseTensor([[0, 1], [2, 0]], [1, 2], [3, 2]),
            "pair": (np.arange(3), ["a", "b", "c"]),
        }
        if LINE >= (2, 1):  # Before that, stock cannot map over the rows of a ragged matrix.
            elements["ragged"] = tf.ragged.constant([[1], [], [2, 3]])

        def function(element):
            drawn = uniform(0) * weight + scale[element["pair"][0]]
            return element, drawn, table.lookup(element["pair"][0])

        source = Dataset.from_tensor_slices(elements)
        with warnings() as warned:
            found = list(source.map(function, 4))
        self.assertEqual(len(warned), LINE < (2, 3))
        for index, (before, (after, drawn, looked_up)) in enumerate(zip(source, found)):
            self.assertEqual(sorted(after), sorted(before))
            self.same(tf.sparse.to_dense(after["sparse"]), tf.sparse.to_dense(before["sparse"]))
            self.same(after.get("ragged", []), before.get("ragged", []))
            self.same(after["pair"][1], before["pair"][1])
            self.assertTrue(index <= drawn.numpy() < index + 2)
            self.assertEqual(looked_up.numpy(), index + 10)
        self.assertEqual(len(found), 3)

    def test_cardinality(self):
        numbers, cardinality = Dataset.range(5), tf.data.experimental.cardinality
        for source in (numbers, numbers.take(0), numbers.repeat(), numbers.filter(lambda x: x > 1)):
            self.same(cardinality(source.map(uniform, 4)), cardinality(source))

    def test_an_assertion_still_raises_and_can_be_ignored(self):
        def checked(x):
            with tf.control_dependencies([tf.Assert(tf.not_equal(x, 3), [x])]):
                return tf.identity(uniform(x))

        with self.assertRaises(tf.errors.InvalidArgumentError):
            values(mapped(checked))
        ignored = tf.data.experimental.ignore_errors()
        self.assertEqual(len(self.repeatable(lambda n: mapped(checked, n).apply(ignored))), 39)

    @since(2, 0)
    def test_fit(self):
        found = []
        for calls in (None, 15):
            self.reseed()
            data = mapped(lambda x: (tf.random.normal([4]), tf.random.normal([1])), calls).batch(8)
            model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
            model.compile("sgd", "mse")
            history = model.fit(data, epochs=3, verbose=0).history["loss"]
            found.append([*history, *model.get_weights()[0].ravel()])
        self.same(*found)

    def test_sharding_by_hand(self):
        whole = values(mapped(uniform))
        self.reseed()
        self.same(values(mapped(uniform).shard(2, 1)), whole[1::2])

    @rewritten
    def test_automatic_sharding_by_file(self):
        from tensorflow.python.data.experimental.ops.distribute import _AutoShardDataset

        names = [os.path.join(self.folder, str(number)) for number in range(2)]
        for number, name in enumerate(names):
            with open(name, "w") as file:
                file.write(f"{number}\n" * 10)
        lines = Dataset.from_tensor_slices(names).flat_map(tf.data.TextLineDataset)
        shards = []
        for worker in range(2):
            self.reseed()
            dataset = lines.map(lambda x: (tf.strings.to_number(x, tf.float64), uniform(x)), 4)
            shard = _AutoShardDataset(dataset, 2, worker)
            shards += [values(shard.repeat(2)), values(shard)]
            self.same(shards[-1][:, 0], [worker] * 10)
        self.distinct(*(shard[:, 1] for shard in shards))

    @rewritten
    def test_automatic_sharding_by_element_splits_one_whole(self):
        from tensorflow.python.data.experimental.ops.distribute import _AutoShardDataset

        def build():
            self.reseed()
            return mapped(uniform).shuffle(40).filter(lambda draw: draw < 0.7)

        whole = values(build())
        for worker in range(2):
            self.same(values(_AutoShardDataset(build(), 2, worker)), whole[worker::2])

    @since(2, 17)
    def test_random_access(self):
        from tensorflow.python.data.experimental.ops.global_shuffle_op import _global_shuffle
        from tensorflow.python.data.experimental.ops.random_access import at

        found = values(_global_shuffle(mapped(lambda x: (x, uniform(x))), seed=1))
        self.same(sorted(found[:, 0]), range(40))
        self.distinct(found[:, 1])
        numbers = Dataset.range(9).shuffle(9)
        self.same(sorted(int(at(numbers, index)) for index in range(9)), range(9))

    def test_v1_iterators(self):
        def run(calls, set_seed):
            with tf.Graph().as_default(), v1.Session() as session:
                set_seed(1)
                images, masks = (
                    v1.data.Dataset.range(20).map(lambda x: (uniform(x, 3), looped(x)), calls)
                    for _ in range(2)
                )
                dataset = v1.data.Dataset.zip((images, masks)).batch(20)
                iterator = v1.data.make_initializable_iterator(dataset)
                epochs = []
                for _ in range(2):
                    session.run(iterator.initializer)
                    epochs.append(session.run(iterator.get_next()))
                    epochs.append(session.run(v1.data.make_one_shot_iterator(dataset).get_next()))
            for (image, _), (mask, _) in epochs:
                self.same(image, mask)
            return np.array([np.append(image[0], image[1]) for image, _ in epochs])

        for set_seed in (v1.set_random_seed, self.reseed):
            first = run(None, set_seed)
            self.same(run(15, set_seed), first)
            self.distinct(first[0])
            is_fresh = set_seed == self.reseed and LINE >= (2, 3)
            self.same(first[1:, :20], [first[0, :20]] * 3)
            self.distinct(first[:, 20:]) if is_fresh else self.same(first[1:], [first[0]] * 3)

    @rewritten
    def test_a_v1_map_goes_on_beneath_a_repeated_shuffle(self):
        with tf.Graph().as_default(), v1.Session() as session:
            v1.set_random_seed(1)
            dataset = v1.data.Dataset.range(9).map(uniform).shuffle(9).repeat(3).batch(27)
            self.distinct(session.run(v1.data.make_one_shot_iterator(dataset).get_next()))

    @unittest.skipIf(LINE >= (2, 7), "Stock raises, since such a function has no global seed")
    def test_a_v1_legacy_function(self):
        def run(calls):
            with tf.Graph().as_default(), v1.Session() as session:
                v1.set_random_seed(1)
                numbers = v1.data.Dataset.range(20)
                dataset = numbers.map_with_legacy_function(lambda x: uniform(x), calls).batch(20)
                return session.run(v1.data.make_one_shot_iterator(dataset).get_next())

        self.same(run(None), run(15))
        self.distinct(run(15))

    @rewritten
    def test_a_checkpoint_resumes_in_a_pipeline_that_is_built_again(self):
        def start():
            self.reseed()
            dataset = mapped(lambda x: (uniform(x), looped(x)), count=10)
            iterator = iter(dataset.repeat(3))
            return dataset, iterator, tf.train.Checkpoint(iterator=iterator)

        for done in (0, 1, 4, 10, 17, 30):
            dataset, iterator, checkpoint = start()
            values(next(iterator) for _ in range(done))
            path = checkpoint.save(os.path.join(self.folder, "saved"))
            rest, later = values(iterator), values(dataset)
            checkpoint.restore(path)
            self.same(values(iterator), rest)
            dataset, iterator, checkpoint = start()
            checkpoint.restore(path)
            self.same(values(iterator), rest)
            self.same(values(dataset), later)

    @rewritten
    def test_a_checkpoint_resumes_at_any_element(self):
        def nested(x):
            return Dataset.range(2).map(uniform)

        pipelines = {
            "shuffled": lambda: Dataset.range(5).shuffle(5).map(lambda x: (x, uniform(x)), 4),
            "batched": lambda: Dataset.range(5).shuffle(5).batch(2).map(lambda x: x[0]),
            "nested": lambda: Dataset.range(3).interleave(nested, 2),
            "cached": lambda: mapped(uniform, count=3).cache().prefetch(4),
            "filtered": lambda: Dataset.range(5).filter(lambda x: uniform(x) < 0.7),
        }
        symbolic = [False, True][: 1 + (LINE >= (2, 13))]
        for (name, build), is_symbolic in itertools.product(pipelines.items(), symbolic):

            def start(build=build, is_symbolic=is_symbolic):
                self.reseed()
                options = tf.data.Options()
                if is_symbolic:
                    options.experimental_symbolic_checkpoint = True
                return iter(build().repeat().take(12).with_options(options))

            if is_symbolic and name not in ("nested", "filtered"):
                continue  # Stock's shuffles and caches have no such checkpoints.
            whole, iterator, paths = values(start()), start(), []
            for done in range(11):
                next(iterator)
                time.sleep(0.01)
                path = os.path.join(self.folder, f"{name}{done}")
                paths.append(tf.train.Checkpoint(iterator=iterator).write(path))
            iterator = start()
            for done, path in enumerate(paths, 1):
                with self.subTest(name, done=done, is_symbolic=is_symbolic):
                    tf.train.Checkpoint(iterator=iterator).restore(path)
                    self.same(values(iterator), whole[done:])

    @rewritten
    def test_a_restored_iterator_ends_and_the_next_is_the_unbroken_runs(self):
        def start():
            self.reseed()
            parts = [Dataset.range(size).shuffle(size) for size in (2, 20)]
            dataset = tf.data.experimental.sample_from_datasets(parts).batch(2).prefetch(9)
            iterator = iter(dataset)
            return dataset, iterator, tf.train.Checkpoint(iterator=iterator)

        for done in (5, 10):
            dataset, iterator, checkpoint = start()
            values(next(iterator) for _ in range(done))
            time.sleep(0.1 * (done == 10))
            path = checkpoint.write(os.path.join(self.folder, "saved"))
            rest, later = values(iterator), values(dataset)
            dataset, iterator, checkpoint = start()
            checkpoint.restore(path)
            self.same(values(iterator), rest)
            self.same(values(dataset), later)

    @rewritten
    def test_what_cannot_be_restored_is_not_saved(self):
        stateful = mapped(lambda x: tf.numpy_function(np.negative, [x], tf.int64))
        windows = Dataset.range(9).window(3).flat_map(lambda window: window)
        for dataset in [stateful, windows][: 1 + (LINE < (2, 6))]:
            iterator = iter(dataset)
            next(iterator)
            with self.assertRaises(tf.errors.FailedPreconditionError):
                tf.train.Checkpoint(iterator=iterator).write(os.path.join(self.folder, "saved"))

    @rewritten
    def test_a_saved_model_may_hold_a_dataset(self):
        module = tf.Module()
        module.data = mapped(uniform).cache().shuffle(40).batch(40)
        module.read = tf.function(lambda: next(iter(module.data)), input_signature=[])
        tf.saved_model.save(module, self.folder)
        self.same(np.sort(tf.saved_model.load(self.folder).read()), np.sort(module.read()))

    @rewritten
    def test_a_numpy_iterator_saves_itself_where_stocks_does(self):
        iterator = mapped(looped).as_numpy_iterator()
        if not hasattr(iterator, "save"):
            self.skipTest("This line's cannot.")
        next(iterator)
        state = iterator.save()
        rest = np.array(list(iterator))
        iterator.restore(state)
        self.same(np.array(list(iterator)), rest)

    @rewritten
    def test_a_pipeline_outlives_its_python_objects_and_can_be_sent_away(self):
        dataset = mapped(looped)
        structure, graph = dataset.element_spec, dataset._as_serialized_graph()
        iterator = iter(dataset)
        del dataset
        gc.collect()
        self.assertEqual(values(iterator).shape, (40, 6))
        received = tf.data.experimental.from_variant(
            tf.raw_ops.DatasetFromGraph(graph_def=graph), structure
        )
        self.distinct(values(received))

    @rewritten
    def test_a_strategy(self):
        dataset = mapped(uniform).batch(8)
        spread = tf.distribute.MirroredStrategy().experimental_distribute_dataset(dataset)
        self.distinct(values(spread), values(spread))


if __name__ == "__main__":
    unittest.main()
