"""The training is in a process of its own, as people do to get a GPU's memory back."""

import multiprocessing


def train():
    import tensorflow as tf

    tf.Variable(tf.random.normal([3])).assign_add([1.0, 2.0, 3.0])


if __name__ == "__main__":
    child = multiprocessing.Process(target=train)
    child.start()
    child.join()
    print("exit code", child.exitcode)
