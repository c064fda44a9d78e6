"""Builds, installs and drives real wheels."""

import contextlib
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import Release
from samebits.running.runner.environment import Environment, interpreter
from samebits.running.runner.worker import NO_GPU, Worker
from samebits.running.simulator.machine import Simulator
from samebits.validating.matrix.subject import Subject

INSIDE = Path(__file__).with_name("inside")
QUIET = {"TF_CPP_MIN_LOG_LEVEL": "2", **NO_GPU}


def check(command, **options):
    words = [str(word) for word in command]
    finished = subprocess.run(words, capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stdout[-3000:] + finished.stderr[-3000:]
    return finished


def build(line, out, kind="wheel"):
    result = check([sys.executable, "-m", "samebits", kind, line, "--out", out, "--json"])
    return Path(json.loads(result.stdout)["wheel"])


def official(release):
    return stock_wheel(Stock.of_row(release.row), Cache.of_user())


def python_for(release):
    return interpreter(Project.own(), Cache.of_user(), Stock.of_row(release.row).name.python)


def variables(**settings):
    return Environment.variables(**QUIET | {name: str(value) for name, value in settings.items()})


@dataclass(frozen=True)
class Installed:
    """A +det wheel or add-on, and stock, each in an environment. Test workers share `folder`."""

    release: Release
    wheel: Path
    environment: Environment
    stock_environment: Environment

    @classmethod
    def create(cls, line, folder, kind="wheel"):
        project, cache = Project.own(), Cache.of_user()
        subject = Subject.of(project, build(line, folder, kind))
        sides = (subject, subject.control(project, cache))
        return cls(subject.release, subject.path, *(s.environment(project, cache) for s in sides))

    @property
    def python(self):
        return self.environment.python

    @property
    def stock(self):
        """For PYTHONPATH."""
        return next(self.stock_environment.root.glob("lib/python*/site-packages"))

    @property
    def matrix(self):
        """What its default matrix printed. The reports are beside the wheel."""
        printed = self.wheel.with_suffix(".txt")
        with FileLock(printed.with_suffix(".lock")):
            if not printed.exists():
                command = [sys.executable, "-m", "samebits", "matrix", "--wheel", self.wheel]
                printed.write_text(check(command, env=variables()).stdout)
        return printed.read_text()

    def run(self, script, **settings):
        return check([self.python, "-c", script], env=variables(**settings))

    @contextlib.contextmanager
    def worker(self, threads, inter_op_threads=0, device="/CPU:0", **settings):
        with (
            tempfile.NamedTemporaryFile() as log,
            Worker.start(
                self.environment,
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
