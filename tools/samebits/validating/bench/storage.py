"""Writes a benchmark's JSON, and its chart."""

import math
from pathlib import Path

from samebits.base import files, pages
from samebits.base.project import Project
from samebits.validating.bench.model import Results


def to_json(results: Results) -> str:
    return results.model_dump_json(indent=1) + "\n"


def write(project: Project, results: Results, folder: Path) -> list[Path]:
    texts = {"json": to_json(results)}
    if rows := [*results.steps, *results.timings]:
        highest = max((s.high for row in rows for s in row.speedups.values()), default=1)
        octaves = min(max(1, math.ceil(math.log2(highest))), 6)
        chart = pages.template(project, "bench.svg.j2")
        texts["svg"] = chart.render(results=results, rows=rows, octaves=octaves, log2=math.log2)
    stem = Path(results.wheel.filename).stem
    paths = [folder / f"{stem}.bench.{suffix}" for suffix in texts]
    # A chart of an earlier run would pass for this one's.
    files.remove(folder / f"{stem}.bench.svg")
    for path, text in zip(paths, texts.values(), strict=True):
        with files.staged(path) as staging:
            staging.write_text(text, encoding="utf-8")
    return paths
