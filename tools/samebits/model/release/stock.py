"""The unpatched wheel that a build starts from, and that a matrix compares with."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from samebits.base import digests
from samebits.base.cache import Cache
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.model.release import index
from samebits.model.release.table import Release, Row, pinned_row
from samebits.model.release.wheel_name import WheelName

# Who vouches for its bytes: the release table, the index, or whoever gave us the file.
Origin = Literal["table", "index", "file"]


@dataclass(frozen=True)
class Stock:
    filename: str
    sha256: str
    origin: Origin
    file: Path | None = field(default=None, compare=False)  # A copy that is at hand.

    @classmethod
    def of_row(cls, row: Row) -> "Stock":
        assert row.wheel
        assert row.sha256
        return cls(row.wheel, row.sha256, "table")

    @classmethod
    def pinned(cls, project: Project, release: Release) -> "Stock":
        """The official wheel of its minor version, or else of the newest that has one."""
        return cls.of_row(pinned_row(project, release))

    @property
    def name(self) -> WheelName:
        return WheelName.of(self.filename)

    @property
    def key(self) -> str:
        """Names what the cache derives from this wheel."""
        return f"{self.name.version.public}-{self.sha256[:12]}"


def stock_wheel(stock: Stock, cache: Cache) -> Path:
    """The wheel with that hash. A cached copy is checked too, and replaced if damaged."""

    def intact(folder: Path) -> bool:
        wheel = folder / stock.filename
        return wheel.is_file() and digests.of_file(wheel) == stock.sha256

    def fill(folder: Path) -> None:
        name = stock.name
        if stock.file:
            shutil.copyfile(stock.file, folder / stock.filename)
        elif stock.origin == "file":
            raise InputError(
                f"The cache does not have {stock.filename}, the file that was patched.",
                "Name that unpatched wheel with --control.",
            )
        else:
            cache.require_online(stock.filename)
            wheel = index.download(
                cache, name.distribution, name.version, name.python, folder, stock.sha256
            )
            wheel.rename(folder / stock.filename)

    return cache.entry("stock", stock.key, fill, intact) / stock.filename
