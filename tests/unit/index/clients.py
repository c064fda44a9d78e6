"""A served index, and the installers that read it."""

import base64
import contextlib
import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

from tests.unit.index.forks import Fork

_INSTALLERS = {
    "pip": ["pip", "install", "--no-cache-dir", "--no-compile", "--disable-pip-version-check"],
    "uv": ["uv", "pip", "install", "--no-cache", "--no-config"],
}
# pypiserver's own command cannot say which free port it took.
_PYPISERVER = """
import sys, pypiserver, wsgiref.simple_server as wsgi
options = {"password_file": sys.argv[2], "authenticate": sys.argv[3].split()}
app = pypiserver.app(roots=[sys.argv[1]], disable_fallback=True, **options)
server = wsgi.make_server("127.0.0.1", 0, app)
print("port", server.server_port, flush=True)
server.serve_forever()
"""


@contextlib.contextmanager
def serving(folder, *options):
    """Yields the address of `samebits index serve`."""
    server = Fork("samebits", "index", "serve", "--index", folder, "--port", "0", *options)
    # A pipe that nobody read would fill with its log.
    with ThreadPoolExecutor(1) as pool:
        address = re.search(r"http://\S+", server.output.readline())[0]
        finished = pool.submit(server.finish)
        try:
            yield address
        finally:
            server.process.terminate()
    assert finished.result()[0] == 0


@contextlib.contextmanager
def pypiserver(parent, password, guarded="update"):
    """It asks the user "ci" for the password, for the `guarded` actions."""
    folder, passwords = parent / "packages", parent / "htpasswd"
    folder.mkdir()
    digest = base64.b64encode(hashlib.sha1(password.encode()).digest()).decode()
    passwords.write_text(f"ci:{{SHA}}{digest}\n")
    command = [sys.executable, "-c", _PYPISERVER, folder, passwords, guarded]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = re.fullmatch(r"port (\d+)\n", server.stdout.readline())[1]
            yield SimpleNamespace(folder=folder, url=f"http://127.0.0.1:{port}/")
        finally:
            server.kill()


def isolated():
    """With none of the user's indexes, constraints or proxies."""
    ours = {k: v for k, v in os.environ.items() if not k.startswith(("PIP_", "UV_", "TWINE_"))}
    return ours | {"PIP_CONFIG_FILE": os.devnull, "NO_PROXY": "*", "no_proxy": "*"}


def install(installer, target, *arguments, python=sys.executable):
    """Returns what it printed, and the versions that are in `target` afterwards."""
    host, choice = (python, []) if installer == "pip" else (sys.executable, ["--python", python])
    command = [*_INSTALLERS[installer], *choice, "--no-deps", "--target", target, *arguments]
    if installer == "pip" and python == sys.executable:
        code, output = Fork(*command, env=isolated()).finish()
    else:
        done = subprocess.run(
            [host, "-m", *command], env=isolated(), capture_output=True, text=True
        )
        code, output = done.returncode, done.stdout + done.stderr
    versions = [path.stem.partition("-")[2] for path in Path(target).glob("*.dist-info")]
    assert (code == 0) == bool(versions), output
    return output, versions


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.words = [], [], []
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "a":
            self.links.append(dict(attributes))

    def handle_data(self, data):
        if self.lasttag not in ("style", "script"):
            self.words += data.split()

    @property
    def text(self):
        return " ".join(self.words)
