"""Writes a wheel whose bytes depend on its contents alone."""

import base64
import copy
import csv
import hashlib
import io
import struct
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

_LOCAL_HEADER = struct.Struct("<26xHH")  # It ends with the lengths of the name and the extras.
_HAS_DATA_DESCRIPTOR = 0x08
_CHUNK = 1 << 20


def rewrite(
    stock: Path, target: Path, old_stem: str, new_stem: str, changes: Mapping[str, bytes]
) -> None:
    """Copies `stock` with its .dist-info renamed, `changes` laid over it, and a new RECORD."""
    record_name = f"{new_stem}.dist-info/RECORD"
    with (
        zipfile.ZipFile(stock) as source,
        stock.open("rb") as raw,
        zipfile.ZipFile(target, "w") as archive,
    ):
        stock_record = source.read(f"{old_stem}.dist-info/RECORD").decode()
        record = {
            renamed(name, old_stem, new_stem): rest
            for name, *rest in filter(None, csv.reader(stock_record.splitlines()))
        }
        for member in source.infolist():
            name = renamed(member.filename, old_stem, new_stem)
            if name not in changes and name != record_name:
                _copy_compressed(raw, member, archive, name)
        _finish(archive, changes, record, record_name)


def write(target: Path, stem: str, members: Mapping[str, bytes]) -> None:
    record_name = f"{stem}.dist-info/RECORD"
    with zipfile.ZipFile(target, "w") as archive:
        _finish(archive, members, {record_name: ["", ""]}, record_name)


def renamed(name: str, old_stem: str, new_stem: str) -> str:
    """The .dist-info and .data folders carry the version."""
    return new_stem + name.removeprefix(old_stem) if name.startswith(f"{old_stem}.") else name


def _finish(
    archive: zipfile.ZipFile,
    members: Mapping[str, bytes],
    record: dict[str, list[str]],
    record_name: str,
) -> None:
    for name in sorted(members, key=lambda name: (".dist-info/" in name, name)):
        _store(archive, name, members[name])
        record[name] = [_record_hash(members[name]), str(len(members[name]))]
    rows = io.StringIO()
    csv.writer(rows, lineterminator="\n").writerows([n, *rest] for n, rest in record.items())
    _store(archive, record_name, rows.getvalue().encode())


def _record_hash(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _store(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    """Uncompressed, because builds of zlib differ in the bytes that they give."""
    member = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
    member.external_attr = (0o100755 if name.endswith(".so") else 0o100644) << 16
    archive.writestr(member, data, zipfile.ZIP_STORED)


def _copy_compressed(
    raw: BinaryIO, member: zipfile.ZipInfo, archive: zipfile.ZipFile, name: str
) -> None:
    """Recompressing a wheel takes a minute, and zipfile has no call for copying as is."""
    raw.seek(member.header_offset)
    raw.seek(sum(_LOCAL_HEADER.unpack(raw.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
    assert archive.fp is not None
    moved = copy.copy(member)
    moved.filename = name
    moved.flag_bits &= ~_HAS_DATA_DESCRIPTOR
    moved.extra = b""
    moved.header_offset = archive.fp.tell()
    archive.fp.write(moved.FileHeader())
    for done in range(0, member.compress_size, _CHUNK):
        archive.fp.write(raw.read(min(_CHUNK, member.compress_size - done)))
    archive.filelist.append(moved)
    archive.start_dir = archive.fp.tell()
