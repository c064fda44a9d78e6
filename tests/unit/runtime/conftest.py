"""The runtime's own machinery, on modules that stand in for TensorFlow's."""

import importlib
import shutil
import sys
import textwrap
from types import SimpleNamespace

import pytest

from samebits.base import files
from tests.support import ROOT


@pytest.fixture
def modules(tmp_path, monkeypatch):
    """Writes and imports modules, beside the runtime as `runtime`. All are forgotten afterwards."""
    shutil.copytree(ROOT / "templates/lib/overlay-runtime/python", tmp_path / "runtime")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.delenv("TF_DETERMINISTIC_OPS", raising=False)

    def write(name, text):
        files.write_all(tmp_path, {f"{name.replace('.', '/')}.py": textwrap.dedent(text)})
        importlib.invalidate_caches()

    def load(name, text=None):
        if text is not None:
            write(name, text)
        return importlib.import_module(name)

    yield SimpleNamespace(write=write, load=load)
    for name in list(sys.modules):
        if name.partition(".")[0] in ("runtime", "theirs", "tensorflow"):
            del sys.modules[name]
