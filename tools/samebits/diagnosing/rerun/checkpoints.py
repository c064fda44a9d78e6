"""Reads the index of a TensorFlow checkpoint, which has a checksum of each tensor."""

import io
import struct
from collections.abc import Iterator
from typing import IO

from google.protobuf import empty_pb2, unknown_fields

_FOOTER = 48
_MAGIC = struct.pack("<Q", 0xDB4775248B80FB57)
# The header, and the links between Python objects, which are listed in any order.
_NO_VALUES = (b"", b"_CHECKPOINTABLE_OBJECT_GRAPH")
_WHERE = (3, 4)  # An entry's shard and offset. Its other fields describe the tensor.


def is_index(file: IO[bytes]) -> bool:
    file.seek(max(0, file.seek(0, io.SEEK_END) - len(_MAGIC)))
    ending = file.read()
    file.seek(0)
    return ending == _MAGIC


def tensors(table: bytes) -> Iterator[tuple[str, bytes]]:
    """Each one's name, with its type, shape and checksum."""
    footer = io.BytesIO(table[-_FOOTER:])
    _block(table, footer)  # Of metadata.
    for _, handle in _entries(_block(table, footer)):
        for name, entry in _entries(_block(table, io.BytesIO(handle))):
            if name not in _NO_VALUES:
                fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(entry))
                about = [one.data for one in fields if one.field_number not in _WHERE]
                yield name.decode(errors="backslashreplace"), ascii(about).encode()


def _block(table: bytes, handle: IO[bytes]) -> bytes:
    start = _varint(handle)
    end = start + _varint(handle)
    if end > len(table):
        raise EOFError
    return table[start:end]


def _entries(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    """A key leaves out what it shares with the one before. A list of restarts ends the block."""
    end = len(block) - 4 * (1 + int.from_bytes(block[-4:], "little"))
    stream, key = io.BytesIO(block), b""
    while stream.tell() < end:
        shared, own, size = (_varint(stream) for _ in range(3))
        key = key[:shared] + stream.read(own)
        yield key, stream.read(size)


def _varint(stream: IO[bytes]) -> int:
    value = shift = 0
    while byte := stream.read(1):
        value |= (byte[0] & 0x7F) << shift
        shift += 7
        if byte[0] < 0x80:
            return value
    raise EOFError
