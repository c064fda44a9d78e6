"""All that can happen to an index. Each is one change of its journal, or none."""

import unicodedata
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from packaging.utils import canonicalize_version, parse_wheel_filename

from samebits.base import digests, documents, files
from samebits.base.errors import InputError, VerdictError
from samebits.base.project import Project
from samebits.shipping.index import conflicts, home_page, simple
from samebits.shipping.index.admission import Admitted, hardware
from samebits.shipping.index.folder import Folder
from samebits.shipping.index.ledger import (
    HOME_PAGE,
    LEDGER,
    MAX_MEBIBYTES,
    Entry,
    Evidence,
    Ledger,
    Outcome,
)
from samebits.validating.report import page, storage
from samebits.validating.report.model import Report

MAX_REASON = 500

Added = Literal["wheel", "report", "missing files", "nothing"]


def add(project: Project, folder: Folder, wheel: Admitted) -> tuple[Entry, Added]:
    as_json = storage.to_json(wheel.report).encode()
    as_html = page.render(project, wheel.report).encode()
    evidence = _evidence(wheel.report, digests.of_bytes(as_json), digests.of_bytes(as_html))
    sources: dict[str, bytes | Admitted] = {
        wheel.sha256: wheel,
        **{digests.of_bytes(data): data for data in (wheel.layout.metadata, as_json, as_html)},
    }
    added: Added
    with folder.writing(create=True) as wheels:
        old = find_same(wheels, wheel.path.name, wheel.sha256)
        if old is None:
            entry, added = _entry(wheel, evidence), "wheel"
        elif evidence.findings.difference(*(report.findings for report in old.reports)):
            entry, added = old.model_copy(update={"reports": (*old.reports, evidence)}), "report"
        else:
            entry, added = old, "missing files"
        absent = _absent(folder, entry, old, sources)
        if entry == old and not absent:
            return entry, "nothing"
        _commit(project, folder, [*(other for other in wheels if other != old), entry], absent)
    return entry, added


def find_same(wheels: Sequence[Entry], filename: str, sha256: str) -> Entry | None:
    """Refuses other bytes that an installer could take in a published wheel's place."""
    name, version, _, tags = parse_wheel_filename(filename)
    for wheel in wheels:
        if (wheel.filename, wheel.sha256) == (filename, sha256):
            return wheel
        its_name, its_version, _, its_tags = parse_wheel_filename(wheel.filename)
        if (its_name, its_version) == (name, version) and its_tags & tags:
            how = "with different contents" if wheel.sha256 != sha256 else "under that name"
            raise VerdictError(
                f"{wheel.filename} is already published {how}. Published files never change.",
                "Raise the revision in build/revisions.toml, and build again. "
                "After a change to a patch, `samebits patches lock` does that.",
            )
    conflicts.require_none(wheels, filename)
    return None


def set_yanked(project: Project, folder: Folder, which: str, reason: str | None) -> list[Entry]:
    """`which` is a wheel's file name, or a version for all its wheels. No reason undoes a yank."""
    if reason is not None:
        _require_plain(reason)
    with folder.writing() as wheels:
        chosen = {w.filename: w.model_copy(update={"yanked": reason}) for w in _find(wheels, which)}
        changed = tuple(chosen.get(wheel.filename, wheel) for wheel in wheels)
        for wheel in wheels:
            if wheel.filename in chosen and wheel.yanked and reason is None:
                conflicts.require_none(changed, wheel.filename)
        if changed != wheels:
            _commit(project, folder, changed, {})
    return list(chosen.values())


def rewrite_pages(project: Project, folder: Folder) -> None:
    with folder.writing() as wheels:
        _commit(project, folder, wheels, {})


def _commit(
    project: Project, folder: Folder, wheels: Sequence[Entry], new: Mapping[str, bytes | Admitted]
) -> None:
    html = home_page.render(project, wheels)
    ledger = Ledger(
        format=1, front_page_sha256=digests.of_bytes(html.encode()), wheels=tuple(wheels)
    )
    text = ledger.model_dump_json(indent=1) + "\n"
    if len(text.encode()) > MAX_MEBIBYTES * documents.MEBIBYTE:
        cause = f"{folder.root / LEDGER} would exceed the limit of {MAX_MEBIBYTES} MiB."
        raise InputError(cause, "Start another index.")
    with folder.journal.change() as staging:
        for name, source in new.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(source, Admitted):
                source.copy_to(staging / name)
            else:
                (staging / name).write_bytes(source)
        files.write_all(staging, {**simple.render(wheels), HOME_PAGE: html, LEDGER: text})


def _absent(
    folder: Folder, entry: Entry, old: Entry | None, sources: Mapping[str, bytes | Admitted]
) -> dict[str, bytes | Admitted]:
    """The entry's files that are not in the folder, as far as `sources` has their digests."""
    published = dict(old.files() if old else ())
    absent: dict[str, bytes | Admitted] = {}
    for name, sha256 in entry.files():
        path = folder.root / name
        if not path.exists():
            absent |= {name: sources[sha256]} if sha256 in sources else {}
        elif name not in published and not (path.is_file() and digests.of_file(path) == sha256):
            raise VerdictError(
                f"{path} already exists with different contents, and {LEDGER} does not list it.",
                "If it was ever served, raise the revision. If not, remove it.",
            )
    return absent


def _entry(wheel: Admitted, evidence: Evidence) -> Entry:
    return Entry(
        filename=wheel.path.name,
        sha256=wheel.sha256,
        size=wheel.size,
        metadata_sha256=digests.of_bytes(wheel.layout.metadata),
        requires_python=wheel.requires_python,
        published=datetime.now(UTC).replace(microsecond=0),
        patches={claim.name: claim.ops for claim in wheel.claims},
        reports=(evidence,),
    )


def _evidence(report: Report, json_sha256: str, html_sha256: str) -> Evidence:
    gpus = hardware(report)
    ran = [cell for cell in report.cells if cell.patched.runs and (gpus or cell.device != "gpu")]
    return Evidence(
        json_sha256=json_sha256,
        html_sha256=html_sha256,
        started=min(host.started for host in report.hosts),
        cells=len(report.cells),
        gpus=tuple(gpus),
        outcomes={
            group: Outcome(
                proven=verdict == "passed",
                devices=tuple(dict.fromkeys(cell.device for cell in ran if cell.group == group)),
                exempt=report.exempt_devices(group),
            )
            for group, verdict in report.verdicts.items()
        },
    )


def _find(wheels: Sequence[Entry], which: str) -> list[Entry]:
    name = Path(which).name
    version = canonicalize_version(which[:200])
    found = [w for w in wheels if w.filename == name or canonicalize_version(w.version) == version]
    if not found:
        known = [word for wheel in wheels for word in (wheel.filename, str(wheel.version))]
        raise InputError(
            f"The index has no wheel {name[:200]!r}.{documents.suggest(name[:200], known)}",
            "Give a wheel's file name, or its full version. `samebits index list` shows both.",
        )
    return found


def _require_plain(reason: str) -> None:
    """Installers print it on their users' terminals."""
    is_short = len(reason) <= MAX_REASON and reason.strip()
    if not is_short or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in reason):
        raise InputError(f"The reason must be one line of 1 to {MAX_REASON} printable characters.")
