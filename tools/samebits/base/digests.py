"""SHA-256, as hex."""

import hashlib
import json
from pathlib import Path


def of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_value(value: object) -> str:
    """Digests anything that JSON can hold, whatever the order of its keys."""
    return of_bytes(json.dumps(value, sort_keys=True).encode())
