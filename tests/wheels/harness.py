"""Builds, installs and drives real wheels."""

import contextlib
import json
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import ml_dtypes

from samebits.cache import Cache
from samebits.project import Project
from samebits.proof.environment import Environment, interpreter
from samebits.release.stock import stock_wheel
from samebits.release.table import Release, resolve
from tests.wheels.inside import wire

INSIDE = Path(__file__).with_name("inside")
DEVICE = "/CPU:0"
QUIET = {"TF_CPP_MIN_LOG_LEVEL": "2", "TF_ENABLE_ONEDNN_OPTS": "0", "CUDA_VISIBLE_DEVICES": "-1"}


def check(command, **options):
    words = [str(word) for word in command]
    finished = subprocess.run(words, capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stdout[-3000:] + finished.stderr[-3000:]
    return finished


def build(line, out):
    result = check([sys.executable, "-m", "samebits", "wheel", line, "--out", out, "--json"])
    return Path(json.loads(result.stdout)["wheel"])


def python_for(release):
    return interpreter(Project.own(), Cache.of_user(), release.python)


def variables(**settings):
    return Environment.variables(**QUIET | {name: str(value) for name, value in settings.items()})


@dataclass(frozen=True)
class Installed:
    """A +det wheel in a fresh environment, and the stock wheel unpacked beside it."""

    release: Release
    wheel: Path
    python: Path
    stock: Path

    @classmethod
    def create(cls, line, folder):
        release = resolve(Project.own(), line)
        wheel = build(line, folder / "dist")
        python = Environment(folder / "venv").python
        check([python_for(release), "-m", "venv", folder / "venv"])
        check([python, "-m", "pip", "install", wheel], env=variables())
        with zipfile.ZipFile(stock_wheel(release, Cache.of_user())) as archive:
            members = [name for name in archive.namelist() if "/include/" not in name]
            archive.extractall(folder / "stock", members)
        return cls(release, wheel, python, folder / "stock")

    def run(self, script, **settings):
        return check([self.python, "-c", script], env=variables(**settings))

    @contextlib.contextmanager
    def worker(self, threads, inter_op_threads=0, device=DEVICE, **settings):
        script = INSIDE / "worker.py"
        with subprocess.Popen(
            [self.python, script, str(threads), str(inter_op_threads), device],
            env=variables(**settings),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            yield Worker(process)


class OpError(Exception):
    """Its text begins with the name of TensorFlow's exception."""


@dataclass(frozen=True)
class Worker:
    process: subprocess.Popen

    def ask(self, name, *arguments):
        wire.send(self.process.stdin, (name, arguments))
        error, value = wire.receive(self.process.stdout, ml_dtypes.bfloat16)
        if error:
            raise OpError(f"{error}: {value}")
        return value

    def run(self, call, mode="eager"):
        return self.ask(mode, call.op, call.arguments)

    def run_ours(self, call, mode="eager"):
        before = self.ask("our_calls", call.op)
        result = self.run(call, mode)
        assert self.ask("our_calls", call.op) == before + 1
        return result
