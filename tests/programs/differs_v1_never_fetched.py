"""A v1 variable starts at random, and is trained and never fetched."""

import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
train = tf.train.GradientDescentOptimizer(0.1).minimize(tf.nn.l2_loss(tf.get_variable("w", [5])))
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(5):
        session.run(train)
print("done")
