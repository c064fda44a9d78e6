"""Reads the files that people write, and says exactly where one is wrong."""

import difflib
import json
import re
import tomllib
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, TypeVar, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from samebits.base.errors import InputError

MEBIBYTE = 1 << 20
_SHOWN_PROBLEMS = 10


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Document(Model):
    format: Literal[1]


def like(pattern: str, meaning: str) -> AfterValidator:
    """Holds a string to a pattern, and says in words what the pattern asks for."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{text[:80]!r} is not {meaning}")
        return text

    return AfterValidator(check)


def _stays_inside(path: str) -> str:
    parts = PurePosixPath(path).parts
    if not parts or path.startswith("/") or {"..", ".git"} & set(parts):
        raise ValueError("must be a relative path with no '..' or '.git' in it")
    return "/".join(parts)


RelativePath = Annotated[
    str,
    like(r"[\w./+-]+", "a path with forward slashes and no spaces, such as 'ops/my_op.cc'"),
    AfterValidator(_stays_inside),
]
Sha256 = Annotated[str, like(r"[0-9a-f]{64}", "a SHA-256 of 64 lowercase hex digits")]

D = TypeVar("D", bound=Document)

# Checking every release reads each manifest and lock a hundred times.
_loaded: dict[tuple[type, str], Document] = {}


def read_text(path: Path, mebibytes: int = 1) -> str:
    """UTF-8, with or without a byte order mark, and with any line ending."""
    try:
        if path.stat().st_size > mebibytes * MEBIBYTE:
            raise InputError(f"{path} is larger than the limit of {mebibytes} MiB.")
        return path.read_text(encoding="utf-8-sig")
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        raise InputError(f"There is no file {path}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None


def load(path: Path, kind: type[D]) -> D:
    try:
        text = read_text(path)
        if (kind, text) not in _loaded:
            _loaded[kind, text] = validate(path, kind, tomllib.loads(text))
        return cast(D, _loaded[kind, text])
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None


def load_json(path: Path, kind: type[D], mebibytes: int) -> D:
    try:
        return validate(path, kind, json.loads(read_text(path, mebibytes)))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None


def validate(path: Path, kind: type[D], value: object) -> D:
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        found = error.errors()[:_SHOWN_PROBLEMS]
        raise InputError("\n".join(f"{path}: {_describe(one, kind)}" for one in found)) from None


def suggest(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word, known, n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def _describe(details: ErrorDetails, kind: type[Document]) -> str:
    # A part with a bracket is pydantic's name for one member of a union.
    parts = [part for part in details["loc"] if "[" not in str(part)]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts)
    key = key.lstrip(".")
    if details["type"] == "extra_forbidden":
        schema = kind.model_json_schema()
        tables = [schema, *schema.get("$defs", {}).values()]
        known = [name for table in tables for name in table.get("properties", {})]
        if parts[-1] in kind.model_fields:
            return f"'{key}' is in the wrong table. Move it above the file's first [table]."
        return f"unknown key '{key}'.{suggest(str(details['loc'][-1]), known)}"
    if details["type"] == "missing":
        return f"missing key '{key}'."
    if key == "format" and details["input"] == "1":
        return "'format' is a number, so write it with no quotes."
    if key == "format":
        return f"'format' is {details['input']!r}, and this samebits reads format 1."
    if details["type"] == "string_pattern_mismatch":
        return f"'{key}' cannot be {str(details['input'])[:80]!r}."
    if details["type"] == "string_type" and isinstance(details["input"], int | float):
        return f"'{key}' must be text. Put its value in quotes."
    message = details["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
    return f"'{key}': {message}" if key else message
