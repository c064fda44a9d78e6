"""What a file holds, apart from how it is packed: an archive's dates, or a map's order."""

import gzip
import hashlib
import io
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import h5py
import numpy as np
from google.protobuf import empty_pb2, unknown_fields
from google.protobuf.message import DecodeError

from samebits.diagnosing.rerun import checkpoints

_MOST_KEPT_BYTES = 1 << 28  # A larger one is compared by its digest alone.
_BLOCK = 1 << 20
_DEEPEST = 8  # Of archives within archives.
_DAMAGED = (OSError, EOFError, RuntimeError, DecodeError)
_DAMAGED_ARCHIVE = (zlib.error, zipfile.BadZipFile, tarfile.TarError)
_SHORT_TEXT = re.compile(rb"[ -~]{0,500}")
_WALL_TIME = 1  # Its field in a TensorBoard event.

Part = tuple[str, str, str]  # A member's name, its digest, and the name of its copy if it has one.


def parts(path: Path, start: int, copies: Iterator[Path]) -> list[Part]:
    """From the offset `start`. Copies of all but arrays go to the next of `copies`."""
    with path.open("rb") as file:
        if not start:
            try:
                return list(_parts(path.name, "", file, copies, 0))
            except _DAMAGED + _DAMAGED_ARCHIVE:
                pass  # Such as one that was being written when the run was stopped.
        file.seek(start)
        return [_kept("", _blocks(file), next(copies))]


def _parts(name: str, member: str, file: Any, copies: Iterator[Path], depth: int) -> Iterator[Part]:
    head = file.read(512)
    file.seek(0)
    if depth < _DEEPEST and (inner := _members(name, head, file)):
        for own, opened in inner:
            with opened:
                within = f"{member}:{own}" if head[:2] != b"\x1f\x8b" else member
                yield from _parts(own, within, opened, copies, depth + 1)
    elif head.startswith(b"\x89HDF"):
        yield from _datasets(member, io.BytesIO(file.read()) if depth else file)
    elif head.startswith(b"\x93NUMPY"):
        yield member, _digest(_blocks(file)), ""
    elif checkpoints.is_index(file):
        for key, about in checkpoints.tensors(file.read()):
            yield f"{member}:{key}", _digest([about]), ""
    elif name.endswith((".pb", ".meta")):
        yield _kept(member, [_message(file.read())], next(copies))
    elif _is_tfrecord(file):
        skipped = _WALL_TIME if "tfevents" in name else None
        lines = (_message(record, skipped) + b"\n" for record in _records(file))
        yield _kept(member, lines, next(copies))
    else:
        yield _kept(member, _blocks(file), next(copies))


def _members(name: str, head: bytes, file: Any) -> Iterable[tuple[str, Any]]:
    if head.startswith(b"PK\3\4"):
        archive = zipfile.ZipFile(file)
        return ((own, archive.open(own)) for own in sorted(archive.namelist()))
    if head.startswith(b"\x1f\x8b"):
        return [(name.removesuffix(".gz"), gzip.open(file))]
    if head[257:262] == b"ustar":
        tape = tarfile.open(fileobj=file)  # noqa: SIM115
        return ((own.name, tape.extractfile(own)) for own in tape if own.isfile())
    return ()


def _datasets(member: str, file: IO[bytes]) -> Iterator[Part]:
    def of(value: Any) -> bytes:
        array = np.asarray(value)
        data = ascii(array.tolist()).encode() if array.dtype.hasobject else array.tobytes()
        return f"{array.dtype}{array.shape}".encode() + data

    with h5py.File(file, "r") as root:
        names = ["/"]
        root.visit(names.append)
        for name in names:
            item = root[name]
            values = [*sorted(item.attrs), *(item.attrs[key] for key in sorted(item.attrs))]
            if isinstance(item, h5py.Dataset):
                is_large = item.ndim and item.nbytes > _MOST_KEPT_BYTES
                yield f"{member}:{name}", _digest(map(of, item if is_large else [item[()]])), ""
            if values:
                yield f"{member}:{name}:attributes", _digest(map(of, values)), ""


def _message(data: bytes, skipped: int | None = None, depth: int = 0) -> bytes:
    """A protocol buffer as one line, with its maps sorted. Short texts stay, as paths must."""
    if depth and _SHORT_TEXT.fullmatch(data):
        return data
    try:
        fields = list(unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(data)))
    except DecodeError:
        fields = []
    if not fields or depth > 32 or any(field.wire_type not in (0, 1, 2, 5) for field in fields):
        return _digest([data]).encode()
    in_order: list[bytes] = []
    entries: list[bytes] = []
    for field in fields:
        if field.field_number != skipped:
            is_nested = isinstance(field.data, bytes)
            value = _message(field.data, None, depth + 1) if is_nested else b"%d" % field.data
            own = b"%d=%b" % (field.field_number, value)
            (entries if is_nested and _is_map_entry(field.data) else in_order).append(own)
    return b"{%b}" % b" ".join(in_order + sorted(entries))


def _is_map_entry(data: bytes) -> bool:
    """It has a key and a value, and nothing else."""
    try:
        fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(data))
    except DecodeError:
        return False
    return len(fields) == 2 and [fields[0].field_number, fields[1].field_number] == [1, 2]


def _is_tfrecord(file: IO[bytes]) -> bool:
    """Its lengths lead exactly to its end."""
    size, place = file.seek(0, io.SEEK_END), 0
    while place + 16 <= size:
        file.seek(place)
        place += 16 + struct.unpack("<Q", file.read(8))[0]
    file.seek(0)
    return 0 < size == place


def _records(file: IO[bytes]) -> Iterator[bytes]:
    while header := file.read(12):
        yield file.read(struct.unpack("<QI", header)[0] + 4)[:-4]


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(_BLOCK), b"")


def _digest(blocks: Iterable[bytes]) -> str:
    whole = hashlib.sha1()
    for block in blocks:
        whole.update(block)
    return whole.hexdigest()


def _kept(member: str, blocks: Iterable[bytes], copy: Path) -> Part:
    whole = hashlib.sha1()
    with copy.open("wb") as file:
        for block in blocks:
            whole.update(block)
            if file.tell() <= _MOST_KEPT_BYTES:
                file.write(block)
    if copy.stat().st_size <= _MOST_KEPT_BYTES:
        return member, whole.hexdigest(), copy.name
    copy.unlink()
    return member, whole.hexdigest(), ""
