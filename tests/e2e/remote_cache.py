"""BuildGrid, a real server of Bazel's remote cache protocol, on loopback."""

import contextlib
import socket
import subprocess
import sys
import time

from samebits.base.cache import Cache
from tests.wheels.harness import check

PACKAGE = "buildgrid==0.4.4"
SETTINGS = """\
server:
  - !channel {{address: "127.0.0.1:{port}", insecure-mode: true}}
authorization: {{method: none}}
monitoring: {{enabled: false}}
storages:
  - &storage !lru-storage {{size: 256M}}
caches:
  - &actions !lru-action-cache {{storage: *storage, max-cached-refs: 256, allow-updates: true}}
instances:
  - name: ""
    services:
      - !action-cache {{cache: *actions}}
      - !cas {{storage: *storage}}
      - !bytestream {{storage: *storage}}
"""


@contextlib.contextmanager
def serving(folder):
    """Yields its URL."""

    def install(target):
        check([sys.executable, "-m", "pip", "install", "--no-compile", "--target", target, PACKAGE])

    site = Cache.of_user().entry("toolchains", PACKAGE.replace("==", "-"), install)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = folder / "buildgrid.yml"
    settings.write_text(SETTINGS.format(port=port))
    command = [sys.executable, "-S", site / "bin" / "bgd", "server", "start", settings]
    with subprocess.Popen(command, env={"PYTHONPATH": str(site), "HOME": str(folder)}) as server:
        try:
            while not _listens(port):
                assert server.poll() is None
                time.sleep(0.2)
            yield f"grpc://127.0.0.1:{port}"
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
