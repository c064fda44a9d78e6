"""The parent is seeded, and Python seeds a forked worker afresh."""

import multiprocessing
import pickle
import random


def augment(number):
    return number + random.gauss(0, 1)


random.seed(0)
with multiprocessing.get_context("fork").Pool(2) as pool, open("data.pkl", "wb") as file:
    pickle.dump(pool.map(augment, range(8)), file)
