"""Runs test classes of upstream's kind on a wheel: on a real GPU, or else the simulated one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from samebits.base import process, progress
from samebits.base.cache import Cache
from samebits.base.errors import ToolError
from samebits.base.project import Project
from samebits.running.simulator.machine import Simulator
from samebits.validating.matrix.devices import real_gpus
from samebits.validating.matrix.subject import Subject

_HELPER = "test_session"  # A method of TensorFlow's base class, which only looks like a test.


@dataclass(frozen=True)
class Tally:
    gpu: str | None  # None for the simulated one.
    total: int
    failed: tuple[str, ...]  # Or were skipped.

    @property
    def passed(self) -> int:
        return self.total - len(self.failed)


def run(
    project: Project,
    cache: Cache,
    wheel: Subject,
    tests: Mapping[Path, Sequence[str]],
    log: Path,
) -> Tally:
    gpus = real_gpus(cache)
    passes: dict[tuple[str, str], bool] = {}
    with cache.scratch("unit-tests") as scratch:
        environment = wheel.environment(project, cache, cuda=bool(gpus))
        variables = (
            {"LD_LIBRARY_PATH": environment.cuda_search_path()}
            if gpus
            else Simulator.install(project, cache).variables(
                1, tensorflow=wheel.release.version, devices=1
            )
        )
        for number, (file, classes) in enumerate(tests.items()):
            results = scratch / f"{number}.xml"
            # The log keeps the first file that fails.
            own_log = log if all(passes.values()) else log.with_suffix(".later.log")
            xml = f"--xml_output_file={results}"
            with progress.step(f"Running {', '.join(classes)}"), suppress(ToolError):
                process.run(
                    [environment.python, "-I", file, *classes, xml],
                    cwd=scratch,
                    env=environment.variables(**variables, TEST_TMPDIR=str(scratch)),
                    log=own_log,
                    failure="",
                )
            try:
                found = ElementTree.parse(results).iter("testcase")
            except (OSError, ElementTree.ParseError):
                raise ToolError(f"{file.name} wrote no test results.", log=own_log) from None
            for case in found:
                # Each subtest has an entry too, whose name begins with its test's.
                key = case.get("classname", ""), case.get("name", "").partition(" ")[0]
                if key[1] != _HELPER:
                    passed = case.get("result") == "completed" and len(case) == 0
                    passes[key] = passes.get(key, True) and passed
    failed = [".".join(key).removeprefix("__main__.") for key, ok in passes.items() if not ok]
    return Tally(gpus[0] if gpus else None, len(passes), tuple(failed))
