"""twine, against a real pypiserver that asks for a password."""

import http.server
import json
import re
import socket
import subprocess
import threading

import pytest

from samebits.base.errors import VerdictError
from samebits.shipping.index import admission, upload
from tests.support import snapshot
from tests.unit.index import clients, makers

PASSWORD = "hunter2 @/:$(x)"


@pytest.fixture(autouse=True)
def _credentials(monkeypatch):
    monkeypatch.setenv("TWINE_USERNAME", "ci")
    monkeypatch.setenv("TWINE_PASSWORD", PASSWORD)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def pypiserver(tmp_path, request):
    with clients.pypiserver(tmp_path, PASSWORD, getattr(request, "param", "update")) as server:
        yield server


@pytest.fixture
def add(samebits, cache, wheel, monkeypatch):
    """Holds every run to keeping the password out of messages, files and argument lists."""
    commands, start = [], subprocess.Popen.__init__

    def record(child, words, **options):
        commands.append(words)
        start(child, words, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", record)

    def run(url, *options, code=0):
        result = samebits("index", "add", wheel, "--upload", url, *options)
        assert result.code == code, result.err
        assert "hunter2" not in repr([result, commands, list(snapshot(cache.root).values())])
        return result

    return run


def test_a_wheel_goes_to_both_places_and_pip_installs_it(add, pypiserver, wheel, root, tmp_path):
    result = json.loads(add(pypiserver.url, "--index", root, "--json").out)
    assert (result["added"], result["uploaded"]) == ("wheel", pypiserver.url)
    assert (pypiserver.folder / wheel.name).read_bytes() == wheel.read_bytes()
    arguments = ["--index-url", f"{pypiserver.url}simple/", "tensorflow==2.3.4+det.1"]
    assert clients.install("pip", tmp_path / "target", *arguments)[1] == ["2.3.4+det.1"]


@pytest.mark.parametrize("pypiserver", ["update list"], indirect=True)
def test_the_same_bytes_may_be_sent_again_and_others_may_not(add, pypiserver, wheel):
    assert add(pypiserver.url).out.startswith("Uploaded")
    assert add(pypiserver.url.rstrip("/")).out.startswith("Already uploaded")
    makers.wheel(wheel.parent, salt="other")
    assert "raise the revision" in add(pypiserver.url, code=3).err


def test_the_gate_is_the_same(add, pypiserver, wheel, cache):
    assert "real GPU" in add(pypiserver.url, "--require-gpu", code=1).err
    admitted = admission.admit(wheel, admission.Policy())
    makers.write_report(wheel, makers.fail)
    assert "failed the matrix" in add(pypiserver.url, code=1).err
    makers.wheel(wheel.parent, salt="other")
    with pytest.raises(VerdictError, match="changed after"):
        upload.upload(cache, admitted, pypiserver.url)
    assert list(pypiserver.folder.iterdir()) == []


def test_a_wrong_or_missing_password_is_explained(add, pypiserver, monkeypatch):
    monkeypatch.setenv("TWINE_PASSWORD", "hunter2, but wrong")
    assert re.search(r"403.*\nSet TWINE_USERNAME", add(pypiserver.url, code=3).err)
    monkeypatch.setenv("TWINE_PASSWORD", "hunter2 €")
    assert "Could not upload" in add(pypiserver.url, code=3).err
    monkeypatch.delenv("TWINE_PASSWORD")
    assert re.search(r"not found.*\nSet TWINE_USERNAME", add(pypiserver.url, code=3).err)
    assert list(pypiserver.folder.iterdir()) == []


@pytest.mark.parametrize(
    "url",
    [
        "http://ci:hunter2@127.0.0.1:{}/",
        "http://ci:a/hunter2@127.0.0.1:{}/",
        "http://127.0.0.1:{}/?token=hunter2",
        "http://127.0.0.1:hunter2/",
        "hunter2",
    ],
)
def test_a_url_that_may_hold_a_secret_is_refused_and_not_repeated(add, server, root, url):
    url = url.format(server.url.rpartition(":")[2])
    assert "The upload URL" in add(url, "--index", root, code=2).err
    assert not root.exists()


def test_a_password_that_the_server_repeats_is_hidden(add):
    class Echo(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(400, f"{'Long. ' * 11}{PASSWORD} has expired")
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Echo) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        assert "*** has expired" in add(f"http://127.0.0.1:{httpd.server_port}/", code=3).err
        httpd.shutdown()


def test_a_server_that_is_down_is_explained_in_a_few_lines(add):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        message = add(f"http://127.0.0.1:{silent.getsockname()[1]}/", code=3).err
    assert "Connection refused" in message
    assert "Traceback" not in message
