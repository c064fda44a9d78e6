"""Joins the reports of a matrix's shards. It takes all of them, or refuses."""

from collections.abc import Mapping
from pathlib import Path

from samebits.base.errors import InputError
from samebits.validating.report.model import Report


def merge(reports: Mapping[Path, Report]) -> Report:
    first_path, first = next(iter(reports.items()))
    whole = first.scope.model_copy(update={"shard": None})
    shards: dict[int, Path] = {}
    total = first.scope.shard[1] if first.scope.shard else 0
    for path, report in reports.items():
        if report.scope.shard is None:
            raise InputError(f"{path} is not the report of a shard.")
        number, count = report.scope.shard
        if report.wheel != first.wheel:
            raise InputError(f"{path} and {first_path} are for different wheels.")
        if count != total or report.scope.model_copy(update={"shard": None}) != whole:
            raise InputError(
                f"{path} and {first_path} are shards of different matrices.",
                "Run every shard with the same samebits version, options and kinds of device.",
            )
        if shards.setdefault(number, path) != path:
            raise InputError(f"{path} and {shards[number]} are both shard {number}/{total}.")
    if len(shards) < total:
        missing = next(number for number in range(1, total + 1) if number not in shards)
        raise InputError(f"Shard {missing}/{total} is missing.", f"Give all {total} reports.")

    parts = [reports[shards[number]] for number in sorted(shards)]
    merged = Report(
        format=1,
        wheel=first.wheel,
        scope=whole,
        hosts=tuple(host for part in parts for host in part.hosts),
        cases=tuple(case for part in parts for case in part.cases),
        cells=tuple(cell for part in parts for cell in part.cells),
    )
    if not len({cell.id for cell in merged.cells}) == len(merged.cells) == whole.planned_cells:
        raise InputError(f"The shards do not hold all {whole.planned_cells} planned cells.")
    return merged
