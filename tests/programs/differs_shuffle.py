"""An unseeded shuffle, whose order does not show in the total."""

import tensorflow as tf

print(sum(int(number) for number in tf.data.Dataset.range(20).shuffle(20)))
