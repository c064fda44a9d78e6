"""A patch's golden.json: the digest of each case's result, so that released bits stay."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from samebits.base import documents, files

DIGITS = 16  # Of the result's SHA-256.


class _Golden(documents.Document):
    digests: dict[str, Annotated[str, documents.like(r"[0-9a-f]{16}", "16 lowercase hex digits")]]


def read(folder: Path) -> dict[str, str]:
    path = folder / "golden.json"
    return documents.load_json(path, _Golden, mebibytes=1).digests if path.exists() else {}


def add(folder: Path, digests: Mapping[str, str]) -> None:
    """A digest that is there already stays."""
    kept = dict(sorted({**digests, **read(folder)}.items()))
    with files.staged(folder / "golden.json") as staging:
        staging.write_text(json.dumps({"format": 1, "digests": kept}, indent=2) + "\n")
