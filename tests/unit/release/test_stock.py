"""Real pip, against an index on loopback."""

import shutil
from pathlib import Path

import pytest

from samebits.base.errors import ToolError
from samebits.model.release.stock import stock_wheel
from tests.support import stock_of


@pytest.fixture
def served(index, miniature):
    (index.folder / "tensorflow").mkdir()
    return Path(shutil.copy(miniature, index.folder / "tensorflow"))


def test_a_corrupt_download_is_refused_and_not_kept(served, miniature, project, cache):
    stock = stock_of(project, "2.3")
    served.write_bytes(miniature.read_bytes() + b"extra")
    with pytest.raises(ToolError, match=f"(?s)pinned hash.*{stock.sha256}"):
        stock_wheel(stock, cache)
    assert list((cache.root / "stock").iterdir()) == []


def test_a_download_is_cached_and_mended(served, miniature, project, cache):
    stock = stock_of(project, "2.3")
    stock_wheel(stock, cache).write_bytes(b"rotten")
    assert stock_wheel(stock, cache).read_bytes() == miniature.read_bytes()
    served.unlink()
    assert stock_wheel(stock, cache).read_bytes() == miniature.read_bytes()
