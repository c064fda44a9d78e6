"""Compiles one kernel of a fatbin or of PTX text for the driver, and caches the library.

The driver runs this with the kernel's name, a newline and the image on standard input. The answer
is the library's path, or why there is none. It starts often, so it imports little.
"""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from samebits.base import files
from samebits.running.simulator.ptx import Module, RefusedError

NATIVE = Path(__file__).with_name("native")
CXX = "bin/x86_64-conda-linux-gnu-g++"

_FATBIN = b"\x50\xed\x55\xba"
_FLAGS = ["-std=c++17", "-O1", "-fPIC", "-shared", "-w", "-Wl,--as-needed"]
_EXACT = ["-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-frounding-math"]


@dataclass(frozen=True)
class Translator:
    compilers: Path
    cache: Path

    def module(self, image: bytes) -> Module:
        if not image.startswith(_FATBIN):
            return Module(image.decode(errors="replace"))
        path = self.cache / f"{_digest(image)}.ptx"
        if not path.exists():
            with tempfile.NamedTemporaryFile(suffix=".fatbin") as fatbin:
                fatbin.write(image)
                fatbin.flush()
                listing = _run([self.compilers / "bin/cuobjdump", "--dump-ptx", fatbin.name])
            # The last is the one for the newest GPUs.
            modules = re.findall(r"(?ms)^\.version .*?(?=^Fatbin |\Z)", listing)
            with files.staged(path) as staging:
                staging.write_text(modules[-1] if modules else "")
        return Module(path.read_text())

    def compile(self, image: bytes, name: str) -> Path:
        path = self.cache / f"{_digest(image + name.encode())}.so"
        if not path.exists():
            from samebits.running.simulator.lowering import to_cpp

            source = to_cpp(self.module(image), name)
            flags = [*_FLAGS, *_EXACT, "-iquote", str(NATIVE), "-xc++", "-"]
            with files.staged(path) as staging:
                _run([self.compilers / CXX, *flags, "-o", staging], source)
        return path


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _run(command: list[str | Path], text: str = "") -> str:
    finished = subprocess.run(command, input=text, capture_output=True, text=True, errors="replace")
    if finished.returncode != 0:
        raise OSError(f"{Path(command[0]).name} failed: {finished.stderr[:500]}")
    return finished.stdout


def main() -> None:
    name, _, image = sys.stdin.buffer.read().partition(b"\n")
    folders = (Path(os.environ[f"SAMEBITS_SIMULATOR_{key}"]) for key in ("COMPILERS", "KERNELS"))
    try:
        answer = str(Translator(*folders).compile(image, name.decode()))
    except RefusedError as error:
        answer = f"the simulator refuses {error}"
    except OSError as error:
        answer = f"it could not be translated: {error}"
    sys.stdout.buffer.write(os.fsencode(answer))


if __name__ == "__main__":
    main()
