"""A vocabulary is numbered in a set's order, and only a log file shows it."""

import logging

logging.basicConfig(filename="train.log", level=logging.INFO, format="%(asctime)s %(message)s")
words = "the quick brown fox jumps over a lazy dog and runs far away"
logging.info("vocabulary %s", {word: n for n, word in enumerate(set(words.split()))})
