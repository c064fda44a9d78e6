import os
from types import SimpleNamespace

import pytest

from samebits.base import digests
from tests.support import write_miniature_wheel


@pytest.fixture
def index(server, monkeypatch):
    """An index on loopback, which real pip is pointed at as at a mirror."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", server.url)
    monkeypatch.setenv("PIP_RETRIES", "0")

    def publish(stem, python="38", platform="manylinux2010_x86_64"):
        folder = server.folder / stem.split("-")[0].replace("_", "-")
        folder.mkdir(exist_ok=True)
        abi = f"cp{python}{'m' * (python == '37')}"
        wheel = write_miniature_wheel(folder / f"{stem}-cp{python}-{abi}-{platform}.whl", stem)
        with (folder / "index.html").open("a") as page:
            print(f'<a href="{wheel.name}#sha256={digests.of_file(wheel)}">wheel</a>', file=page)
        return wheel

    return SimpleNamespace(publish=publish, folder=server.folder)
