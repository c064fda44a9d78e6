"""One matrix, from a wheel to its report."""

import os
import platform
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from samebits.base import digests, processor
from samebits.base.cache import Cache
from samebits.base.errors import InputError, ToolError
from samebits.base.project import Project
from samebits.model.cases import catalog
from samebits.model.cases.catalog import Case
from samebits.model.cases.declaration import Device
from samebits.running.runner.worker import NO_GPU
from samebits.running.simulator import terms
from samebits.running.simulator.machine import Simulator
from samebits.validating.matrix.execute import Executor, Job, Result, Side, Station
from samebits.validating.matrix.judge import Judge, jobs_of
from samebits.validating.matrix.plan import Abilities, Cell, Selection, plan, shard_of
from samebits.validating.matrix.subject import Subject
from samebits.validating.report.model import (
    CaseResult,
    CellResult,
    Heat,
    Host,
    Presence,
    Report,
    Scope,
)

Stations = Mapping[tuple[Side, Device], Station]

_SIMULATED_GPUS = 2
_SIMULATED = "the wheel's PTX, run on the CPU; its stand-in for cuDNN computes nothing"
_SHARE_THE_GPU = {"TF_FORCE_GPU_ALLOW_GROWTH": "true"}


@dataclass(frozen=True)
class Matrix:
    subject: Subject
    gpus: Sequence[str]
    scope: Scope
    cells: Sequence[Cell]
    idle: Sequence[Case]  # Of the patches that no device here can test. They stay unproven.

    @classmethod
    def of(
        cls, project: Project, subject: Subject, selection: Selection, gpus: Sequence[str]
    ) -> "Matrix":
        if "gpu" in selection.devices and not gpus:
            raise ToolError("--device gpu needs a real GPU, and the NVIDIA driver lists none.")
        if "simulated-gpu" in selection.devices:
            terms.require_allowed()
        release = subject.release
        cases = [
            *catalog.of_patches(subject.patches, release),
            *catalog.of_models(project, release),
        ]
        simulated = _SIMULATED_GPUS if terms.is_allowed() else 0
        counts: dict[Device, int] = {"cpu": 1, "simulated-gpu": simulated, "gpu": len(gpus)}
        if not subject.has_cuda:
            if set(selection.devices) - {"cpu"}:
                raise InputError("This TensorFlow has no CUDA, so it runs only on the CPU.")
            counts |= {"simulated-gpu": 0, "gpu": 0}
        # The widest is every other cell's. So machines with and without AVX-512 share one plan.
        isas = [name for name in processor.instruction_sets() if name != "avx512"]
        can_choose = subject.identity.patches and not subject.is_from_source
        abilities = Abilities(isas if can_choose else (), release.onednn, release.xla)
        cells = plan(cases, counts, selection, abilities)
        scope = Scope(
            full=selection.full,
            filters=(*selection.filters, *(f"(the wheel lacks {name})" for name in subject.lacks)),
            shard=selection.shard,
            planned_cells=len(cells),
            plan_digest=digests.of_value([cell.id for cell in cells]),
            control_bounds={kind: most for kind, (_, most) in selection.reruns.items()},
        )
        number, total = selection.shard or (1, 1)
        tested = {cell.case.group for cell in cells}
        is_first_of_all = number == 1 and not selection.filters
        idle = [case for case in cases if is_first_of_all and case.group not in tested]
        return cls(subject, gpus, scope, shard_of(cells, number, total), idle)

    @property
    def devices(self) -> list[Device]:
        return list(dict.fromkeys(cell.setting.device for cell in self.cells))

    def cases(self, heat: Mapping[Case, Heat]) -> tuple[CaseResult, ...]:
        return tuple(
            CaseResult(
                id=case.id,
                group=case.group,
                oracle=case.declared.oracle,
                needs_control=case.needs_control,
                exempt=case.declared.exempt,
                heat=heat.get(case),
            )
            for case in dict.fromkeys([*(cell.case for cell in self.cells), *self.idle])
        )

    def stations(self, project: Project, cache: Cache) -> Stations:
        """Installs the wheel and its control, each in a clean environment."""
        variables: dict[Device, Mapping[str, str]] = {"cpu": NO_GPU}
        if "simulated-gpu" in self.devices:
            simulator = Simulator.install(project, cache)
            variables["simulated-gpu"] = simulator.variables(
                1, tensorflow=self.subject.release.version, devices=_SIMULATED_GPUS
            )
        control = self.subject.control(project, cache)
        wheels: dict[Side, Subject] = {"patched": self.subject, "stock": control}
        stations: dict[tuple[Side, Device], Station] = {}
        for side, wheel in wheels.items():
            plain = wheel.environment(project, cache)
            stations |= {(side, device): Station(plain, v) for device, v in variables.items()}
            if "gpu" in self.devices:
                # Apart, because NVIDIA's libraries could be found before the simulator's.
                real = wheel.environment(project, cache, cuda=True)
                search = {"LD_LIBRARY_PATH": real.cuda_search_path()}
                stations[side, "gpu"] = Station(real, search | _SHARE_THE_GPU)
        return stations

    def run(
        self,
        stations: Stations,
        logs: Path,
        timeout: float,
        on_cell: Callable[[CellResult], None],
    ) -> Report:
        started, clock = datetime.now(UTC).replace(microsecond=0), time.monotonic()
        waiting: dict[Job, list[Cell]] = {}
        for cell in self.cells:
            for job in dict.fromkeys(jobs_of(cell)):
                waiting.setdefault(job, []).append(cell)
        results: dict[Job, Result] = {}
        judge = Judge(results, self.subject.ops, self.subject.is_from_source)
        judged: dict[Cell, CellResult] = {}
        with closing(Executor(stations, self.subject.ops, logs, timeout).results(waiting)) as done:
            for job, result in done:
                results[job] = result
                for cell in waiting[job]:
                    if all(needed in results for needed in jobs_of(cell)):
                        judged[cell] = judge.cell(cell)
                        on_cell(judged[cell])

        heat: dict[Case, Heat] = {}
        for cell in self.cells:
            stock = judged[cell].stock
            raced = judged[cell].control_failed and stock and stock.status == "differs"
            if raced and cell.case not in heat:
                heat[cell.case] = judge.heat(cell)
        return Report(
            format=1,
            wheel=self.subject.identity,
            scope=self.scope,
            hosts=(self._host(started, time.monotonic() - clock),),
            cases=self.cases(heat),
            cells=tuple(judged[cell] for cell in self.cells),
        )

    def _host(self, started: datetime, seconds: float) -> Host:
        gpu = Presence(kind="real" if self.gpus else "absent", name=", ".join(self.gpus))
        simulated = Presence(kind="simulated", name=_SIMULATED)
        return Host(
            started=started,
            seconds=round(seconds, 1),
            samebits=metadata.version("samebits"),
            python=self.subject.python,
            system=platform.platform(),
            cores=len(os.sched_getaffinity(0)),
            onednn="default",
            devices={
                "cpu": Presence(kind="real", name=processor.name()),
                "simulated-gpu": simulated if terms.is_allowed() else Presence(kind="absent"),
                "gpu": gpu,
            },
        )
