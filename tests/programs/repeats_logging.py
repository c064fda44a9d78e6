"""A log on the terminal and in a file that each run adds to."""

import logging
import random
import uuid

FORMAT = "%(asctime)s %(process)5d %(thread)d +%(relativeCreated).3fms %(message)s"
handlers = [logging.StreamHandler(), logging.FileHandler("train.log")]
logging.basicConfig(level=logging.INFO, format=FORMAT, handlers=handlers)
logging.info("run %s", uuid.uuid4().hex[:8])
random.seed(4)
for epoch in range(3):
    logging.info("epoch %d loss %.4f", epoch, random.random())
