"""Generators that are seeded after they are made, and a report with its date."""

import csv
import datetime
import random
import time

import numpy as np

one, other = random.Random(), np.random.RandomState()
one.seed(1)
other.seed(1)
with open("report.csv", "w", newline="") as file:
    csv.writer(file).writerow([datetime.datetime.now().isoformat(), one.random(), other.rand()])
print("Finished on", time.ctime(), "after", time.process_time(), "of CPU, with", one)
