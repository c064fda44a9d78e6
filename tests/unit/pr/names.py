NEAREST, CROP = "resize-nearest-grad", "crop-and-resize-grad"
BRANCH = f"determinism/{NEAREST}"
HELPERS = "gpu-helpers"
IN_THE_MINIATURE = [HELPERS, NEAREST, CROP, "add-n", "adjust-contrast", "bincount", "dilation-grad"]
IN_THE_MINIATURE += ["fake-quant-grad", "frozen-batch-norm-grad", "max-pool-argmax-grad"]
IN_THE_MINIATURE += ["scatter-update", "sparse-dense-matmul"]
HOSTILE = "<img src=x> $(touch injected) `touch injected` | @everyone [a](b) --amend"
