import os

import pytest

from tests.support import copy_project
from tests.unit.index import makers


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """No test here changes it, so they share one copy, and its compiled templates."""
    return copy_project(tmp_path_factory.mktemp("project"))


@pytest.fixture(autouse=True)
def _no_fsync(monkeypatch):
    """It is slow, and matters only when the power fails. Child processes still call it."""
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.fixture
def wheel(tmp_path):
    return makers.wheel(tmp_path / "dist")


@pytest.fixture
def root(tmp_path):
    """Where the index goes."""
    return tmp_path / "an index"


@pytest.fixture
def index(samebits, root):
    """Runs `samebits index` on `root`, and holds it to an exit code."""

    def run(command, *arguments, code=0):
        result = samebits("index", command, "--index", root, *arguments)
        assert result.code == code, result.out + result.err
        return result

    return run


@pytest.fixture
def published(index, wheel, root):
    index("add", wheel)
    return root / "simple/tensorflow" / wheel.name
