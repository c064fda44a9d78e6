"""A served index, and the installers that read it."""

import contextlib
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

SAMEBITS = [sys.executable, "-m", "samebits"]
_INSTALLERS = {
    "pip": ["pip", "install", "--no-cache-dir", "--no-compile", "--disable-pip-version-check"],
    "uv": ["uv", "pip", "install", "--no-cache", "--no-config"],
}


@contextlib.contextmanager
def serving(folder, *options):
    """Yields the address of `samebits index serve`."""
    command = [*SAMEBITS, "index", "serve", "--index", folder, "--port", "0", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, **pipes) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()
    assert server.returncode == 0


def isolated():
    """With none of the user's indexes, constraints or proxies."""
    ours = {k: v for k, v in os.environ.items() if not k.startswith(("PIP_", "UV_", "TWINE_"))}
    return ours | {"PIP_CONFIG_FILE": os.devnull, "NO_PROXY": "*", "no_proxy": "*"}


def install(installer, target, *arguments, python=sys.executable):
    """Returns what it printed, and the versions that are in `target` afterwards."""
    host, choice = (python, []) if installer == "pip" else (sys.executable, ["--python", python])
    command = [host, "-m", *_INSTALLERS[installer], *choice, "--no-deps", "--target", target]
    done = subprocess.run([*command, *arguments], env=isolated(), capture_output=True, text=True)
    versions = [path.stem.partition("-")[2] for path in Path(target).glob("*.dist-info")]
    assert (done.returncode == 0) == bool(versions), done.stdout + done.stderr
    return done.stdout + done.stderr, versions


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
