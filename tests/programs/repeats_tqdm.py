"""Nested progress bars."""

import time

import numpy as np
from tqdm import tqdm, trange

generator, weights = np.random.default_rng(0), np.zeros(4)
for _ in trange(2, desc="epochs"):
    for _ in (bar := tqdm(range(30), leave=False)):
        weights -= 0.1 * (weights - generator.normal(size=4))
        bar.set_postfix(loss=weights @ weights, refresh=False)
        time.sleep(0.005)
