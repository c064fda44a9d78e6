"""A sweep, with a Python process for each setting."""

import os
import subprocess
import sys
import time

import numpy as np

if sys.argv[1:]:
    started = time.time()
    score = np.random.RandomState(0).rand(1000).mean() * float(sys.argv[1])
    print(f"[{os.getpid()}] score {score:.5f} in {time.time() - started:.6f}")
else:
    for rate in ("0.1", "0.01"):
        print(rate, subprocess.check_output([sys.executable, __file__, rate], text=True).strip())
