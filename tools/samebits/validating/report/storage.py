"""Reads and writes a report's files."""

from pathlib import Path

from samebits.base import documents, files
from samebits.base.project import Project
from samebits.validating.report import junit, page
from samebits.validating.report.model import Report

MAX_MEBIBYTES = 128


def to_json(report: Report) -> str:
    return report.model_dump_json(indent=1) + "\n"


def write(project: Project, report: Report, folder: Path) -> list[Path]:
    """The JSON is what programs trust, so it is replaced first."""
    stem = Path(report.wheel.filename).stem
    shard = ".{}-of-{}".format(*report.scope.shard) if report.scope.shard else ""
    texts = {
        "json": to_json(report),
        "xml": junit.render(report),
        "html": page.render(project, report),
    }
    paths = [folder / f"{stem}.report{shard}.{suffix}" for suffix in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        with files.staged(path) as staging:
            staging.write_text(text, encoding="utf-8")
    return paths


def read(path: Path) -> Report:
    return documents.load_json(path, Report, MAX_MEBIBYTES)
