"""Writes that either happen whole or do not happen."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from samebits.base.errors import InputError


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
        # Bazel leaves folders that may not be written.
        if path.exists():
            for folder, _, _ in os.walk(path):
                with suppress(OSError):
                    os.chmod(folder, 0o700)
            shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yields an unused path beside `target`, which becomes `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    staging = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield staging
        if staging.is_file():
            with staging.open("rb") as file:
                os.fsync(file.fileno())
        staging.replace(target)
    finally:
        remove(staging)


def require_writable(folder: Path, remedy: str = "Name another folder with --out.") -> None:
    """So that a long run does not end with nowhere to put its result."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = f"Cannot write in {folder}: {error.strerror}."
        raise InputError(cause, remedy) from None


def remove_abandoned(target: Path) -> None:
    """Removes what killed writers of `target` left. Only for the holder of its lock."""
    for path in target.parent.glob(f".{target.name}.*.partial"):
        remove(path)


def write_all(folder: Path, texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
