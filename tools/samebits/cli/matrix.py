import re
from pathlib import Path
from typing import get_args

import click

from samebits.base import files, progress
from samebits.building.pipeline.target import Target
from samebits.cli.common import FILE, FOLDER, json_option, wheel_option
from samebits.cli.report import conclude, require_no_failures, show
from samebits.cli.several import for_each_version
from samebits.cli.target import HOW, SEVERAL, addon_option, takes_target, wheel_or_build
from samebits.model.cases.declaration import Device
from samebits.model.release import choose
from samebits.validating.matrix import session
from samebits.validating.matrix.plan import Selection
from samebits.validating.matrix.subject import Subject


def _shard(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("must be I/N with I from 1 to N, such as 1/4.")
    return int(found[1]), int(found[2])


@click.command()
@takes_target(*SEVERAL, addon_option, *HOW)
@wheel_option
@click.option(
    "--control",
    metavar="FILE",
    type=FILE,
    help="The unpatched wheel to compare with, and to install an add-on beside.",
)
@click.option("--patch", "groups", metavar="NAME", multiple=True, help="Only this patch or model.")
@click.option(
    "--device",
    "devices",
    type=click.Choice(get_args(Device)),
    multiple=True,
    help="Test only on this device.",
)
@click.option(
    "--cell",
    "cells",
    metavar="NAME",
    multiple=True,
    help="Run only this cell, and write no reports. It may be a glob.",
)
@click.option("--shard", metavar="I/N", callback=_shard, help="Run only part I of N of the cases.")
@click.option("--full", is_flag=True, help="Combine the axes, with five times the reruns.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.IntRange(1, 86400),
    default=session.TIMEOUT,
    help="How long a cell may run before it counts as hung.",
)
@click.option("--out", type=FOLDER, help="Where to write.  [default: beside the wheel]")
@json_option
@for_each_version
def matrix(
    target: Target,
    wheel: Path | None,
    control: Path | None,
    groups: tuple[str, ...],
    devices: tuple[Device, ...],
    cells: tuple[str, ...],
    shard: tuple[int, int] | None,
    full: bool,
    timeout: int,
    out: Path | None,
    as_json: bool,
) -> str:
    """Test whether the wheel for TensorFlow version TF, or --wheel FILE, is deterministic.

    Each cell of the matrix runs one test case on one device, and varies one thing (an axis), such
    as the thread count. The unpatched wheel runs too, to show that the case can fail.
    """
    project = target.project
    stock = choose.from_file(project, control) if control else None
    subject = Subject.of(project, wheel_or_build(wheel, target), stock)
    progress.warn(subject.release.warning if wheel else None)
    folder = out or subject.path.parent
    if not cells:
        files.require_writable(folder)
    selection = Selection(full, groups, devices, cells, shard)
    report = session.run(project, target.cache, subject, selection, timeout)
    if cells:
        show(report, as_json, str(subject.path))
        require_no_failures(report)
    else:
        conclude(project, report, folder, as_json, str(subject.path))
    return f"{subject.path.name}: no cell failed"
