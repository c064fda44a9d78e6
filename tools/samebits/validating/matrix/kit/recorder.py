"""Turns the simulator's trace of one op into a plan that needs no TensorFlow."""

import hashlib
import lzma
import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from samebits.base import process
from samebits.running.simulator.machine import MULTIPROCESSORS
from samebits.running.simulator.trace import Event
from samebits.running.simulator.translator import Translator

Plan = dict[str, Any]

PERIOD = 4099  # An input that repeats after this many floats is stored once. It is a prime.


@dataclass(frozen=True)
class Recorder:
    """Follows one process. Modules and inputs become files in `folder`."""

    folder: Path
    translator: Translator
    is_stock: bool
    log: Path
    _sizes: dict[int, int] = field(default_factory=dict)  # Of allocations, by address.

    def forget_memory(self) -> None:
        self._sizes.clear()

    def plan(self, events: Iterable[Event]) -> Plan:
        buffers: list[int] = []

        def place(address: int) -> list[int] | None:
            """A buffer's number, and an offset."""
            for start, size in self._sizes.items():
                if start <= address <= start + size:
                    if start not in buffers:
                        buffers.append(start)
                    return [buffers.index(start), address - start]
            return None

        steps: list[Plan] = []
        result = None
        for event in events:
            match event.kind, event.numbers, event.blobs:
                case "allocate", [address, size], _:
                    self._sizes[address] = size
                case "upload", [to], [data]:
                    steps.append({"do": "upload", "to": place(to), **self.store_input(data)})
                case "download", [source, size], _:
                    result = {"from": place(source), "size": size}
                case "copy", [to, source, size], _:
                    steps.append(
                        {"do": "copy", "to": place(to), "from": place(source), "size": size}
                    )
                case "fill", [to, pattern, size], _:
                    steps.append({"do": "fill", "to": place(to), "pattern": pattern, "size": size})
                case "launch", numbers, [kernel, image, *arguments]:
                    pointers = [
                        [index, 8 * word, *found]
                        for index, argument in enumerate(arguments)
                        for word, value in enumerate(
                            struct.unpack_from(f"{len(argument) // 8}Q", argument)
                        )
                        if (found := place(value))
                    ]
                    launch = self._launch(kernel.decode(), image, numbers)
                    steps.append(
                        launch | {"arguments": [a.hex() for a in arguments], "pointers": pointers}
                    )
        return {
            "buffers": [self._sizes[start] for start in buffers],
            "steps": steps,
            "result": result,
        }

    def store_input(self, data: bytes) -> Plan:
        period = data[: 4 * PERIOD] if data[4 * PERIOD :] == data[: -4 * PERIOD] else data
        return {"file": self._store("inputs", ".bin", period or b"\0"), "size": len(data)}

    def _launch(self, name: str, image: bytes, numbers: list[int]) -> Plan:
        if self.is_stock:
            module = self._store("stock", ".ptx", self.translator.module(image).only(name).encode())
        else:
            module = self._store("kernels", ".fatbin", image)
        # Stock's kernels loop over a grid that fills the GPU at hand. Ours size theirs by the work.
        fills_gpu = self.is_stock and numbers[0] % MULTIPROCESSORS == 0
        return {
            "do": "launch",
            "module": module,
            "kernel": name,
            "label": self._label(name),
            "grid": [numbers[0] // MULTIPROCESSORS if fills_gpu else numbers[0], *numbers[1:3]],
            "grid_is_per_multiprocessor": fills_gpu,
            "block": numbers[3:6],
            "shared": numbers[6],
        }

    def _label(self, name: str) -> str:
        """A C++ function's own name, with no namespace or arguments."""
        demangle = self.translator.compilers / "bin/x86_64-conda-linux-gnu-c++filt"
        command: list[str | Path] = [demangle, "--no-params", name]
        plain = process.run(command, log=self.log, failure="c++filt failed.")
        return plain.partition("<")[0].split("::")[-1].strip()

    def _store(self, kind: str, suffix: str, data: bytes) -> str:
        name = f"{kind}/{hashlib.sha256(data).hexdigest()[:16]}{suffix}.xz"
        (self.folder / kind).mkdir(exist_ok=True)
        if not (self.folder / name).exists():
            (self.folder / name).write_bytes(lzma.compress(data, preset=1))
        return name
