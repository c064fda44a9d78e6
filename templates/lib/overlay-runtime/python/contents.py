"""What this wheel has and lacks. Its patches add the entries."""

from typing import Dict, Tuple

# Whether oneDNN's ops take plain tensors, so that ours can stand in.
HAS_NATIVE_ONEDNN = False

# Those that users can name, with the ops that each overrides.
PATCHES: Dict[str, Tuple[str, ...]] = {}

# The variables that this release's cuDNN needs beside the switch.
CUDNN: Dict[str, str] = {}

# Where stock is not deterministic, by op.
GAPS: Dict[str, str] = {}  # Of this release.
