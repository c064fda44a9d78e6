"""A contender's worker, which outlives the shapes that it refuses or crashes on."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samebits.base.errors import ToolError
from samebits.model.cases.shapes import Shape
from samebits.running.runner.environment import Environment
from samebits.running.runner.worker import ONEDNN, SWITCH_ON, Recipe, Worker, WorkerError
from samebits.validating.bench.model import Contender

THREADS = 2


@dataclass(frozen=True)
class Wheels:
    ours: Environment
    stock: Environment
    logs: Path

    @contextmanager
    def runners(
        self, variables: Mapping[str, str], *names: Contender, defaults: bool = False
    ) -> Iterator[list["Runner"]]:
        """With `defaults`, TensorFlow chooses its threads, and whether to use oneDNN."""
        settings = {**variables, **({} if defaults else ONEDNN["off"])}
        with ExitStack() as stack:
            yield [Runner(n, self, settings, 0 if defaults else THREADS, stack) for n in names]


@dataclass
class Runner:
    name: Contender
    wheels: Wheels
    variables: Mapping[str, str]
    threads: int
    stack: ExitStack
    _worker: Worker | None = None

    def prepare(self, shape: Shape, arguments: Any, device: str, calls: int = 1) -> int | None:
        return self.hold(shape.id, ("chain", shape.declared.op, arguments, device, calls))

    def hold(self, what: str, recipe: Recipe) -> int | None:
        """Readies `measure`. Returns the output's bytes, or None if stock cannot run it."""
        if not (self._worker and self._worker.is_alive):
            self._worker = self._start()
        try:
            return int(self._worker.ask("hold", recipe))
        except WorkerError as error:
            if self.name.startswith("stock"):
                return None
            raise ToolError(f"{what} failed: {error}", log=self._worker.log) from None

    def measure(self, meter: str, *arguments: object) -> Any:
        """By a function of runner/inside/meters.py."""
        assert self._worker
        try:
            return self._worker.ask("measure", meter, *arguments)
        except WorkerError as error:
            raise ToolError(f"{self.name} failed: {error}", log=self._worker.log) from None

    def _start(self) -> Worker:
        environment = self.wheels.stock if self.name.startswith("stock") else self.wheels.ours
        switch = {} if self.name.endswith("off") else SWITCH_ON
        log = self.wheels.logs / f"{self.name}.log"
        worker = Worker.start(environment, {**self.variables, **switch}, log, threads=self.threads)
        return self.stack.enter_context(worker)
