"""A generator of its own, seeded with whole seconds."""

import time

import numpy as np

generator = np.random.RandomState(int(time.time()))
print(f"accuracy {generator.rand():.3f}")
