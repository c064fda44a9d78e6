"""Applies a patch set to a git repository of TensorFlow, one commit for each patch."""

import os

# Otherwise a missing git is a traceback at import, before it can be explained.
os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
