"""Makes TensorFlow deterministic, by loading samebits' runtime when TensorFlow is imported.

Python imports this as it starts, through samebits_tensorflow.pth. Where it reads no .pth files, as
after `pip install --target`, import this yourself before TensorFlow.
"""

import sys

from .imports import AfterImport


def _load(tensorflow: object, is_late: bool = False) -> None:
    from .loader import load

    load(tensorflow, is_late)


if "tensorflow" in sys.modules:
    _load(sys.modules["tensorflow"], is_late=True)
else:
    sys.meta_path.insert(0, AfterImport("tensorflow".__eq__, _load))
