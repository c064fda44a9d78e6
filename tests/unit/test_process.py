import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from samebits.base import process
from samebits.base.errors import ToolError


def test_a_failure_shows_the_compilers_error_and_the_log(tmp_path):
    script = "echo 'a.cc:1:2: error: the cause' >&2; seq 100 >&2; exit 1"
    with pytest.raises(ToolError) as caught:
        process.run(["sh", "-c", script], log=tmp_path / "log", failure="No.", remedy="Do this.")
    assert str(caught.value).splitlines() == [
        "No.",
        "  a.cc:1:2: error: the cause",
        "Do this.",
        f"Log: {tmp_path / 'log'}",
    ]


def test_a_crash_names_its_signal(tmp_path):
    with pytest.raises(ToolError, match="Segmentation fault"):
        process.run(["sh", "-c", "kill -SEGV $$"], log=tmp_path / "log", failure="No.")


def test_an_interrupt_ends_grandchildren_too(tmp_path):
    script = (
        "import signal; from pathlib import Path; from samebits.base import process\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "shell = 'sleep 60 & echo $! >new; mv new pid; wait'\n"
        "process.run(['sh', '-c', shell], log=Path('log'), failure='No.')"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as parent:
        while not (tmp_path / "pid").exists():
            assert parent.poll() is None
            time.sleep(0.01)
        parent.send_signal(signal.SIGINT)
    # A process that has ended, but is not yet reaped, has no command line.
    command_line = Path("/proc", (tmp_path / "pid").read_text().strip(), "cmdline")
    assert not command_line.exists() or command_line.read_text() == ""


def test_a_failure_on_a_nearly_full_disk_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "_LITTLE_SPACE", 2**70)
    with pytest.raises(ToolError, match=r"only \d+ MiB free"):
        process.run(["false"], log=tmp_path / "log", failure="No.")
