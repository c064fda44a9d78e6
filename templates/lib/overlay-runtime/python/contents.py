"""What this wheel has and lacks. Its patches add the entries."""

from typing import Dict, List, Tuple

from .hooks import Hook

# Whether oneDNN's ops take plain tensors, so that ours can stand in.
HAS_NATIVE_ONEDNN = False

# Whether there is a tf.determinism.
HAS_API = False

# Whether there is a portable mode.
HAS_PORTABLE_MODE = False

# Those that users can name, with the ops that each overrides.
PATCHES: Dict[str, Tuple[str, ...]] = {}

# The same, for those that a source build has compiled into TensorFlow's own kernels.
BUILT_IN: Dict[str, Tuple[str, ...]] = {}

# The variables that this release's cuDNN needs beside the switch.
CUDNN: Dict[str, str] = {}

# Where stock is not deterministic, by op.
GAPS: Dict[str, str] = {}  # Of this release.

# Every place where TensorFlow's Python calls ours.
HOOKS: List[Hook] = []
