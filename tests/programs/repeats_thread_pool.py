"""Threads with a generator for each item, and compressed results."""

import gzip
from concurrent.futures import ThreadPoolExecutor
from timeit import default_timer

import numpy as np

started = default_timer()
with ThreadPoolExecutor(4) as pool:
    rows = list(pool.map(lambda item: np.random.default_rng(item).random(500), range(200)))
np.savez_compressed("rows.npz", rows=rows)
with gzip.open("means.txt.gz", "wt") as file:
    print(np.mean(rows, 1), file=file)
print("Wall:", default_timer() - started)
