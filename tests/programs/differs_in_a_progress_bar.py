"""The loss shows only in the bar, and its noise is from the system."""

import os

from tqdm import trange

for _ in (bar := trange(5)):
    bar.set_postfix(loss=int.from_bytes(os.urandom(4), "big") / 2**32)
