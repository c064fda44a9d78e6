"""A process that runs ops in a wheel's environment, on request."""

import pickle
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from samebits.base import process
from samebits.running.runner.environment import Environment
from samebits.running.runner.inside import wire

Array = NDArray[Any]
Recipe = tuple[Any, ...]  # The name of a function in inside/actions.py, and its arguments.

_SERVE = Path(__file__).with_name("inside") / "serve.py"
_QUIET = {"TF_CPP_MIN_LOG_LEVEL": "1"}
ONEDNN = {"on": {"TF_ENABLE_ONEDNN_OPTS": "1"}, "off": {"TF_ENABLE_ONEDNN_OPTS": "0"}}
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}
SWITCH_ON = {"TF_DETERMINISTIC_OPS": "1"}
PORTABLE = {"TF_DETERMINISM_PORTABLE": "1"}


class WorkerError(Exception):
    """A request got no result."""


class RaisedError(WorkerError):
    """Its text begins with the name of the exception in the worker, which goes on."""


class CrashedError(WorkerError):
    """The worker is gone."""


class HungError(CrashedError):
    """It was ended for taking too long."""


@dataclass(frozen=True)
class Reruns:
    results: list[Array]  # The distinct ones, in the order that they came.
    runs: int
    placed: set[str]
    our_calls: Mapping[tuple[str, str], int]  # By op and type of device.


@dataclass(frozen=True)
class Worker:
    child: subprocess.Popen[bytes]
    log: Path
    timeout: float

    @classmethod
    @contextmanager
    def start(
        cls,
        environment: Environment,
        settings: Mapping[str, str],
        log: Path,
        *,
        threads: int,
        inter_op_threads: int = 0,
        timeout: float = 600,
    ) -> Iterator["Worker"]:
        command: list[str | Path] = [
            environment.python,
            _SERVE,
            str(threads),
            str(inter_op_threads),
        ]
        variables = environment.variables(**_QUIET | dict(settings))
        with process.serving(command, log=log, env=variables) as child:
            yield cls(child, log, timeout)

    def run(self, recipe: Recipe, least: int = 1, most: int = 1, seed: int | None = None) -> Reruns:
        return Reruns(**self.ask("run", recipe, least, most, seed))

    def ask(self, name: str, *arguments: object) -> Any:
        """Calls a function of inside/serve.py."""
        import ml_dtypes  # Slow to import.

        assert self.child.stdin is not None
        assert self.child.stdout is not None
        deadline = time.monotonic() + self.timeout
        alarm = threading.Timer(self.timeout, self.kill)
        alarm.start()
        try:
            with suppress(BrokenPipeError):
                wire.send(self.child.stdin, (name, arguments))
            error, value = wire.receive(self.child.stdout, ml_dtypes.bfloat16)
        except (EOFError, pickle.UnpicklingError):
            status = self.child.wait()
            if time.monotonic() >= deadline:
                raise HungError(f"no answer in {self.timeout:g} s") from None
            raise CrashedError(process.last_words(self.log, status)) from None
        finally:
            alarm.cancel()
        if error:
            raise RaisedError(f"{error}: {value}")
        return value

    def within(self, seconds: float) -> "Worker":
        return replace(self, timeout=seconds)

    @property
    def is_alive(self) -> bool:
        return self.child.poll() is None

    def kill(self) -> None:
        process.kill(self.child)
