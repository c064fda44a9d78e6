"""Finds the stock wheel that the user means: in the table, on the index, or in a file."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from samebits.base import digests, documents, files, progress
from samebits.base.cache import Cache
from samebits.base.documents import Document, Sha256
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.base.toolchain.lock import locked_pythons
from samebits.model.release import index, table, wanted
from samebits.model.release.layout import Layout
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.wanted import Wanted
from samebits.model.release.wheel_name import WheelName


class _Answer(Document):
    """What the index last said, so that an offline run means the same wheel."""

    filename: str
    sha256: Sha256


def python_version(project: Project, text: str) -> str:
    """Reads 3.8, 3.8.10, 38, cp38 or python3.8."""
    found = re.fullmatch(r"(?:python|py|cp)?\s*3\.?(\d+)(?:\.\d+)?", text.strip().lower()[:40])
    known = locked_pythons(project)
    if not found or f"3.{found[1]}" not in known:
        raise InputError(f"Unknown Python {text[:40]!r}.", f"Write one of {', '.join(known)}.")
    return f"3.{found[1]}"


def default_python(project: Project, release: table.Release) -> str:
    return Stock.pinned(project, release).name.python


def from_file(project: Project, path: Path) -> Stock:
    """An official wheel that the table pins is that wheel, however it came here."""
    layout = Layout.of(path)
    if layout.provenance:
        what = "patched already" if layout.framework else "an add-on"
        raise InputError(f"{path} is {what}.", "Name the unpatched wheel instead.")
    sha256 = digests.of_file(path)
    for row in table.rows(project):
        if row.sha256 == sha256:
            return replace(Stock.of_row(row), file=path)
    return Stock(path.name, sha256, "file", path)


def from_index(project: Project, cache: Cache, text: str, python: str | None) -> Stock:
    asked = wanted.parse(text)
    release = table.resolve(project, text)
    pinned = Stock.pinned(project, release)
    distribution = _distribution(asked, pinned.name)
    is_pinned = distribution == pinned.name.distribution and python in (None, pinned.name.python)
    if is_pinned and asked.version and asked.admits(pinned.name.version):
        return pinned

    note = cache.path("answers", f"{distribution}-{asked}-{python or 'any'}.json")
    if note.is_file() and (cache.offline or asked.kind == "exact"):
        return _trusted(project, _recall(note))
    cache.require_online(f"a download of {distribution} {asked}")
    with progress.step(f"Looking for {distribution} {asked} on the index"):
        version, python = _find(project, cache, asked, distribution, python, pinned.name.python)
    stock = _download(project, cache, distribution, version, python)
    _remember(note, stock)
    return stock


def _distribution(asked: Wanted, pinned: WheelName) -> str:
    """Before 2.1 the wheel with GPU kernels has a name of its own."""
    name = "tf-nightly" if asked.is_nightly else "tensorflow"
    has_suffix = any(
        f"{given}".endswith("-gpu") for given in (asked.distribution, pinned.distribution)
    )
    return f"{name}-gpu" if has_suffix else name


def _find(
    project: Project, cache: Cache, asked: Wanted, distribution: str, python: str | None, usual: str
) -> tuple[Version, str]:
    def offers() -> Iterator[tuple[Version, str]]:
        for one in dict.fromkeys([python or usual, *reversed(locked_pythons(project))]):
            admitted = list(filter(asked.admits, index.versions(cache, distribution, one)))
            if admitted:
                yield max(admitted, key=lambda found: (not found.is_prerelease, found)), one

    found = offers()
    if asked.version is None:
        # An old Python's newest release is not the newest. The second offer is the newest Python's.
        leading = list(itertools.islice(found, 2))
        newest = max((version for version, _ in leading), default=None)
        found = (offer for offer in itertools.chain(leading, found) if offer[0] == newest)
    first = next(found, None)
    if first is None:
        gone = " Nightly wheels are deleted after a few months." * ("nightly" in distribution)
        raise InputError(
            f"The index has no Linux x86-64 wheel of {distribution} {asked}.{gone}",
            "If you have the wheel, name it with --from-wheel FILE, or FROM_WHEEL=FILE for make.",
        )
    if python not in (None, first[1]):
        others = sorted([first[1], *(one for _, one in found)], key=Version)
        name = asked if asked.version else f"{asked}, {first[0]},"
        raise InputError(
            f"{distribution} {name} has no wheel for Python {python}.",
            f"It has wheels for {', '.join(others)}.",
        )
    return first


def _download(
    project: Project, cache: Cache, distribution: str, version: Version, python: str
) -> Stock:
    """Only the first time: after that its hash is known, and the cache can be asked by it."""
    for stock in (Stock.of_row(row) for row in table.rows(project) if row.wheel):
        name = stock.name
        if (name.distribution, name.version, name.python) == (distribution, version, python):
            return stock
    note = cache.path("answers", f"{distribution}-{version}-{python}.json")
    if note.is_file():
        return _recall(note)
    with cache.scratch("download") as scratch:
        wheel = index.download(cache, distribution, version, python, scratch)
        stock = Stock(wheel.name, digests.of_file(wheel), "index")
        stock_wheel(replace(stock, file=wheel), cache)
    _remember(note, stock)
    return stock


def _trusted(project: Project, stock: Stock) -> Stock:
    is_pinned = any(row.sha256 == stock.sha256 for row in table.rows(project))
    return replace(stock, origin="table") if is_pinned else stock


def _recall(note: Path) -> Stock:
    note.touch()  # When it was last used.
    answer = documents.load_json(note, _Answer, 1)
    return Stock(answer.filename, answer.sha256, "index")


def _remember(note: Path, stock: Stock) -> None:
    with files.staged(note) as staging:
        answer = _Answer(format=1, filename=stock.filename, sha256=stock.sha256)
        staging.write_text(answer.model_dump_json())
