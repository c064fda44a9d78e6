"""Solves a lock's specs again: python -m samebits.base.toolchain.relock NAME..."""

import asyncio
import json
import sys

import rattler

from samebits.base.project import Project
from samebits.base.toolchain.conda import CHANNEL
from samebits.base.toolchain.lock import read_lock

# Solve for the oldest machine that we serve, not for this one.
_MACHINE = {"__glibc": "2.28", "__linux": "3.10", "__unix": "0"}


def relock(project: Project, name: str) -> None:
    specs = read_lock(project, name).specs
    machine = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(feature), rattler.Version(version), rattler.BuildString("0")
        )
        for feature, version in _MACHINE.items()
    ]
    solution = asyncio.run(
        rattler.solve([CHANNEL], specs, platforms=["linux-64", "noarch"], virtual_packages=machine)
    )
    rows = "".join(
        f'  {{ subdir = "{record.subdir}", file = "{record.file_name}", '
        f'sha256 = "{(record.sha256 or b"").hex()}" }},\n'
        for record in sorted(solution, key=lambda record: record.file_name)
    )
    (project.locks / f"{name}.toml").write_text(
        f"# Edit `specs`, then: python -m samebits.base.toolchain.relock {name}\n"
        f'format = 1\nname = "{name}"\nspecs = {json.dumps(specs)}\npackages = [\n{rows}]\n'
    )


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        relock(Project.own(), argument)
