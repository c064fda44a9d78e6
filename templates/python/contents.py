"""What this wheel has and lacks. Its patches add the entries."""

from typing import Dict, Tuple

# Those that users can name, with the ops that each takes over.
PATCHES: Dict[str, Tuple[str, ...]] = {}

# Where stock is not deterministic, by op. The first holds even for a patched op.
XLA_GAPS: Dict[str, str] = {}
GAPS: Dict[str, str] = {}  # Of this release.
