import functools
import http.server
import shutil
import threading
from types import SimpleNamespace

import pytest
from hypothesis import settings

from samebits import cli
from samebits.base import digests
from samebits.base.cache import Cache
from tests import support

pytest_plugins = ["tests.wheels.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "e2e":
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def project(tmp_path):
    """A copy of the real patches, templates and build files, free to be broken."""
    return support.copy_project(tmp_path / "project")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    for name in ("SAMEBITS_PATCHES", "SAMEBITS_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SAMEBITS_CACHE", str(tmp_path / "cache"))
    return Cache.of_user()


@pytest.fixture
def samebits(project, cache, tmp_path, monkeypatch, capsys):
    """Runs the command line on `project`, in an empty folder."""
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")

    def run(*arguments):
        code = cli.run([str(argument) for argument in arguments], project)
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture
def miniature(project, tmp_path):
    """A miniature wheel, pinned in `project` in the place of the official 2.3.4."""
    stock = support.stock_of(project, "2.3")
    wheel = support.write_miniature_wheel(tmp_path / stock.filename)
    support.replace(project.build / "releases.toml", stock.sha256, digests.of_file(wheel))
    return wheel


@pytest.fixture
def cached_miniature(miniature, project, cache):
    cache.entry(
        "stock", support.stock_of(project, "2.3").key, lambda to: shutil.copy(miniature, to)
    )
    return miniature


@pytest.fixture
def server(tmp_path):
    """Serves `folder` at `url`, on loopback."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    folder = tmp_path / "served"
    folder.mkdir()
    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(folder=folder, url=f"http://127.0.0.1:{httpd.server_port}")
        httpd.shutdown()
