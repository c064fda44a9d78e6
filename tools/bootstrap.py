"""Brings .venv up to date for the Makefile: bootstrap.py LOCK...

It runs before anything is installed, so it needs the standard library alone.
"""

import fcntl
import hashlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
LOG = VENV / "bootstrap.log"
FAILED = 3


def run(failure: str, *command: object) -> None:
    with LOG.open("w") as log:
        finished = subprocess.run([str(word) for word in command], stdout=log, stderr=log)
    if finished.returncode != 0:
        tail = LOG.read_text().splitlines()[-8:]
        print(f"Error: {failure}", *tail, f"Log: {LOG}", sep="\n", file=sys.stderr)
        sys.exit(FAILED)


def install(lock: Path) -> None:
    inputs = lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    digest = hashlib.sha256(inputs).hexdigest()
    stamp = VENV / f"{lock.stem}.stamp"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing {lock.name} into .venv ...", file=sys.stderr)
    run("Could not make .venv. Is Python's venv module installed?", sys.executable, "-mvenv", VENV)
    pip = [PYTHON, "-I", "-m", "pip", "install", "--no-input", "--no-deps"]
    run(f"Could not install {lock.name}.", *pip, "--require-hashes", "-r", lock)
    run("Could not install samebits.", *pip, "--no-build-isolation", "--editable", ROOT)
    stamp.write_text(digest)


def main() -> None:
    VENV.mkdir(exist_ok=True)
    with (VENV / "bootstrap.lock").open("w") as guard:
        fcntl.flock(guard, fcntl.LOCK_EX)
        for name in sys.argv[1:]:
            install(ROOT / "build" / "locks" / f"{name}.txt")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
