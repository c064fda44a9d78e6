"""Which cells a case has. A cell compares two runs that differ along one axis, and so names it."""

import fnmatch
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from samebits.base import documents
from samebits.base.errors import InputError
from samebits.model.cases.catalog import CallCase, Case, ProgramCase, is_exempt
from samebits.model.cases.declaration import Axis, Device

THREADS = (1, 2, 8)
MODES = ("eager", "function", "session")
SEEDS = (1, 2, 3)
FULL_SEEDS = (1, 2, 3, 4, 5, 6)

# Reruns in one process, and the most that stock is given to differ in. `full` has five times both.
RERUNS = {"cpu": (20, 100), "simulated-gpu": (3, 10), "gpu": (20, 100), "programs": (2, 5)}
FULL_FACTOR = 5


@dataclass(frozen=True)
class Setting:
    """How a case is run."""

    device: Device
    threads: int = 1
    isa: str | None = None  # None for the widest that the processor has.
    mode: str = "eager"
    onednn: str | None = None  # None for TensorFlow's default, which depends on the processor.
    ordinal: int = 0
    seed: int = 1
    process: int = 1
    loaded: bool = False
    reruns: tuple[int, int] = (1, 1)

    @property
    def schedule(self) -> int | None:
        """The simulator's seed. As on hardware, a fresh process does not replay the last one."""
        return self.process << 32 | self.seed if self.device == "simulated-gpu" else None

    def changes(self) -> list[str]:
        plain = Setting(self.device, reruns=self.reruns)
        fields = vars(self).items()
        return [k if v is True else f"{k}={v}" for k, v in fields if v != getattr(plain, k)]


ORACLE = Setting("cpu")


@dataclass(frozen=True)
class Cell:
    case: Case
    axis: Axis
    setting: Setting
    against: Setting | None  # None for the case's oracle.

    @property
    def has_control(self) -> bool:
        """Stock cannot be told which instructions to use, and is expected to change with oneDNN."""
        if self.case.is_portable:
            return self.axis in ("threads", "onednn")
        return self.axis == "xla" or (
            self.case.needs_control and self.axis not in ("isa", "onednn")
        )

    @property
    def id(self) -> str:
        where = ",".join([self.setting.device, *self.setting.changes()])
        return f"{self.case.id}/{where}/{self.axis}"


@dataclass(frozen=True)
class Selection:
    full: bool = False
    groups: Sequence[str] = ()
    devices: Sequence[Device] = ()
    cells: Sequence[str] = ()
    shard: tuple[int, int] | None = None

    @property
    def filters(self) -> tuple[str, ...]:
        named = {"patch": self.groups, "device": self.devices, "cell": self.cells}
        return tuple(f"--{k} {v}" for k, values in named.items() for v in sorted(set(values)))

    @property
    def reruns(self) -> dict[str, tuple[int, int]]:
        factor = FULL_FACTOR if self.full else 1
        return {kind: (factor * least, factor * most) for kind, (least, most) in RERUNS.items()}


@dataclass(frozen=True)
class Abilities:
    """What this wheel can be asked for on this processor."""

    isas: Sequence[str] = ()
    onednn: bool = False
    xla: bool = False


_NONE = Abilities()


def plan(
    cases: Sequence[Case],
    counts: Mapping[Device, int],
    selection: Selection,
    abilities: Abilities = _NONE,
) -> list[Cell]:
    """The cells of all shards, for so many devices of each kind."""
    groups = list(dict.fromkeys(case.group for case in cases))
    for group in selection.groups:
        if group not in groups:
            raise InputError(
                f"There are no cases for {group[:80]!r}.{documents.suggest(group[:80], groups)}",
                f"This wheel has cases for: {', '.join(groups)}.",
            )
    # Compiling is slow, so by default only each op's first case is compiled.
    calls = [case for case in cases if isinstance(case, CallCase)]
    compiled = calls if selection.full else [*{case.ops: case for case in calls[::-1]}.values()]
    cells = [
        cell
        for case in cases
        if case.group in (selection.groups or groups)
        for device, count in counts.items()
        if count and device in (selection.devices or counts)
        for cell in _cells(case, device, count, selection, abilities)
        if cell.axis != "xla" or case in compiled
        if not is_exempt(cell.case, cell.axis, device)
    ]
    for pattern in selection.cells:
        if not any(fnmatch.fnmatchcase(cell.id, pattern) for cell in cells):
            raise InputError(
                f"No cell matches {pattern[:200]!r}.", "A name is like u-net/cpu/rerun."
            )
    patterns = selection.cells or ["*"]
    cells = [c for c in cells if any(fnmatch.fnmatchcase(c.id, pattern) for pattern in patterns)]
    if not cells:
        raise InputError("These options leave no cell to run. Drop a --patch or a --device.")
    return cells


def shard_of(cells: Sequence[Cell], number: int, total: int) -> list[Cell]:
    """Whole cases, dealt in turn."""
    cases = list(dict.fromkeys(cell.case for cell in cells))
    if total > len(cases):
        raise InputError(f"There are only {len(cases)} cases to split into {total} shards.")
    own = set(cases[number - 1 :: total])
    return [cell for cell in cells if cell.case in own]


def _cells(
    case: Case, device: Device, count: int, selection: Selection, abilities: Abilities
) -> Iterator[Cell]:
    plain = Setting(device)
    if case.is_portable:
        yield from _portable_cells(case, abilities) if device == "cpu" else ()
        return
    yield Cell(case, "oracle", plain, None)
    if device != "cpu" and not is_exempt(case, "oracle", "cpu"):
        yield Cell(case, "device", plain, ORACLE)
    if count > 1:
        yield Cell(case, "device", replace(plain, ordinal=1), plain)

    # A race on the CPU needs threads in order to show.
    busy = replace(plain, threads=THREADS[-1]) if device == "cpu" else plain
    threads = THREADS if device == "cpu" or selection.full else THREADS[:1]
    for number in threads[1:]:
        yield Cell(case, "threads", replace(plain, threads=number), plain)
    if device == "cpu":
        yield from _cpu_cells(case, plain, busy, abilities)

    reruns = selection.reruns["programs" if isinstance(case, ProgramCase) else device]
    seeds = () if device != "simulated-gpu" else FULL_SEEDS if selection.full else SEEDS
    modes = MODES[:1] if is_exempt(case, "mode", device) else MODES
    bases = [busy]
    if selection.full:
        bases = [replace(plain, threads=n, mode=m) for n, m in itertools.product(threads, modes)]
    for base in bases:
        yield Cell(case, "rerun", replace(base, reruns=reruns), base)
        yield Cell(case, "process", replace(base, process=2), base)
        for mode in modes[1:] if base.mode == MODES[0] else ():
            yield Cell(case, "mode", replace(base, mode=mode), base)
        for seed in seeds[1:]:
            yield Cell(case, "seed", replace(base, seed=seed), base)
        if device == "gpu":
            yield Cell(case, "load", replace(base, loaded=True, reruns=reruns), base)


def _portable_cells(case: Case, abilities: Abilities) -> Iterator[Cell]:
    """Each runs in a process of its own, and must have the bits of one run."""
    plain = Setting("cpu")
    yield Cell(case, "oracle", plain, None)
    for number in THREADS[1:]:
        yield Cell(case, "threads", replace(plain, threads=number), plain)
    for isa in abilities.isas[-1:]:  # It needs AVX2.
        yield Cell(case, "isa", replace(plain, isa=isa), plain)
    for state in ("on", "off") if abilities.onednn else ():
        yield Cell(case, "onednn", replace(plain, onednn=state), plain)


def _cpu_cells(case: Case, plain: Setting, busy: Setting, abilities: Abilities) -> Iterator[Cell]:
    """oneDNN may change a model's bits, and XLA an op's, so there the results need only repeat."""
    states = ("on", "off") if abilities.onednn and case.ops else ()
    if not isinstance(case, CallCase):
        for base in (replace(busy, onednn=state) for state in states):
            yield Cell(case, "onednn", replace(base, process=2), base)
        return
    for isa in abilities.isas:
        yield Cell(case, "isa", replace(plain, isa=isa), plain)
    # oneDNN rewrites eager ops and graphs by different rules.
    for state, mode in itertools.product(states, MODES[:2]):
        if mode == "eager" or not is_exempt(case, "mode", "cpu"):
            base = replace(busy, mode=mode)
            yield Cell(case, "onednn", replace(base, onednn=state), base)
    if abilities.xla:
        base = replace(busy, mode="compiled")
        yield Cell(case, "xla", replace(base, process=2, reruns=RERUNS["programs"]), base)
