NEAREST, CROP = "resize-nearest-grad", "crop-and-resize-grad"
BRANCH = f"determinism/{NEAREST}"
PACKAGE = "tensorflow/core/kernels/deterministic"
HOSTILE = "<img src=x> $(touch injected) `touch injected` | @everyone [a](b) --amend"
