"""Builds, installs and drives real wheels."""

import contextlib
import functools
import json
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import Release, resolve
from samebits.running.runner.environment import Environment, interpreter
from samebits.running.runner.worker import NO_GPU, Worker
from samebits.running.simulator.machine import Simulator

INSIDE = Path(__file__).with_name("inside")
QUIET = {"TF_CPP_MIN_LOG_LEVEL": "2", **NO_GPU}


def check(command, **options):
    words = [str(word) for word in command]
    finished = subprocess.run(words, capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stdout[-3000:] + finished.stderr[-3000:]
    return finished


def build(line, out):
    result = check([sys.executable, "-m", "samebits", "wheel", line, "--out", out, "--json"])
    return Path(json.loads(result.stdout)["wheel"])


def official(release):
    return stock_wheel(Stock.of_row(release.row), Cache.of_user())


def python_for(release):
    return interpreter(Project.own(), Cache.of_user(), Stock.of_row(release.row).name.python)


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
        # Not the new environment's own pip, which for Python 3.7 is too old to backtrack.
        pip = [python_for(release), "-m", "pip", "--python", python]
        check([*pip, "install", "--no-compile", wheel], env=variables())
        with zipfile.ZipFile(official(release)) as archive:
            members = [name for name in archive.namelist() if "/include/" not in name]
            archive.extractall(folder / "stock", members)
        return cls(release, wheel, python, folder / "stock")

    @functools.cached_property
    def matrix(self):
        """What its default matrix printed. The reports are beside the wheel."""
        command = [sys.executable, "-m", "samebits", "matrix", "--wheel", self.wheel]
        return check(command, env=variables()).stdout

    def run(self, script, **settings):
        return check([self.python, "-c", script], env=variables(**settings))

    @contextlib.contextmanager
    def worker(self, threads, inter_op_threads=0, device="/CPU:0", **settings):
        with (
            tempfile.NamedTemporaryFile() as log,
            Worker.start(
                Environment(self.python.parents[1]),
                NO_GPU | {name: str(value) for name, value in settings.items()},
                Path(log.name),
                threads=threads,
                inter_op_threads=inter_op_threads,
            ) as worker,
        ):
            yield Caller(worker, device)

    def simulated(self, device="/GPU:0", switch=1, **machine):
        variables = simulation(tensorflow=self.release.version, **machine)
        return self.worker(1, device=device, TF_DETERMINISTIC_OPS=switch, **variables)


def simulation(**machine):
    simulator = Simulator.install(Project.own(), Cache.of_user())
    return simulator.variables(1, **machine)


@dataclass(frozen=True)
class Caller:
    worker: Worker
    device: str

    @property
    def on_gpu(self):
        return "GPU" in self.device

    def reruns(self, call, mode="eager", count=1):
        return self.worker.run((mode, call.op, call.arguments, self.device, call.output), count)

    def run(self, call, mode="eager"):
        return self.reruns(call, mode).results[0]

    def run_ours(self, call, mode="eager"):
        reruns = self.reruns(call, mode)
        assert reruns.our_calls[call.op, self.device[1:4]] == 1
        return reruns.results[0]

    def our_calls(self, op):
        return sum(n for (name, _), (_, n) in self.worker.ask("tallies").items() if name == op)
