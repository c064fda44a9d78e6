"""Real pip, against an index on loopback."""

import os
import shutil
from pathlib import Path

import pytest

from samebits.errors import ToolError
from samebits.release.stock import stock_wheel
from samebits.release.table import resolve


@pytest.fixture
def served(server, miniature, monkeypatch):
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", server.url)
    (server.folder / "tensorflow").mkdir()
    return Path(shutil.copy(miniature, server.folder / "tensorflow"))


def test_a_corrupt_download_is_refused_and_not_kept(served, miniature, project, cache):
    release = resolve(project, "2.3")
    served.write_bytes(miniature.read_bytes() + b"extra")
    with pytest.raises(ToolError, match=f"(?s)pinned hash.*{release.sha256}"):
        stock_wheel(release, cache)
    assert list((cache.root / "stock").iterdir()) == []


def test_a_download_is_cached_and_mended(served, miniature, project, cache):
    release = resolve(project, "2.3")
    stock_wheel(release, cache).write_bytes(b"rotten")
    assert stock_wheel(release, cache).read_bytes() == miniature.read_bytes()
    served.unlink()
    assert stock_wheel(release, cache).read_bytes() == miniature.read_bytes()
