"""What tells one build of TensorFlow's C++ from another. Run as a script, it prints that."""

import importlib
import json
import re
from typing import Any, Dict


def of(tensorflow: Any) -> Dict[str, str]:
    """A release's official wheels agree in this, whatever their Python, with CUDA or without."""
    names = ("version", "git_version", "compiler_version", "cxx11_abi_flag")
    found = {name: str(getattr(tensorflow, f"__{name}__", "unknown")) for name in names}
    # Only the commit's first digits, since each machine's git describes it in its own way.
    found["git_version"] = re.sub(r".*-g([0-9a-f]{7}).*", r"\1", found["git_version"])
    return found


if __name__ == "__main__":
    print(json.dumps(of(importlib.import_module("tensorflow"))))
