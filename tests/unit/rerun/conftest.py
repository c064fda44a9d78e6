import sys
from pathlib import Path

import pytest

from tests.support import copy_project


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """No test here changes it, so they share one copy."""
    return copy_project(tmp_path_factory.mktemp("project"))


@pytest.fixture
def rerun(samebits, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)

    def run(script, *options):
        Path("train.py").write_text(script)
        return samebits("rerun", *options, "--", sys.executable, "train.py")

    return run
