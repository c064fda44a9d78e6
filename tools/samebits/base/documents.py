"""Reads the files that people write, and says exactly where one is wrong."""

import difflib
import json
import tomllib
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, TypeVar, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from samebits.base.errors import InputError

MEBIBYTE = 1 << 20
_SHOWN_PROBLEMS = 10


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Document(Model):
    format: Literal[1]


def _stays_inside(path: str) -> str:
    parts = PurePosixPath(path).parts
    if not parts or path.startswith("/") or {"..", ".git"} & set(parts):
        raise ValueError("must be a relative path with no '..' or '.git' in it")
    return "/".join(parts)


RelativePath = Annotated[str, Field(pattern=r"^[\w./+-]+$"), AfterValidator(_stays_inside)]
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]

D = TypeVar("D", bound=Document)

# Checking every line reads each manifest and lock a hundred times.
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
            _loaded[kind, text] = _validate(path, kind, tomllib.loads(text))
        return cast(D, _loaded[kind, text])
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None


def load_json(path: Path, kind: type[D], mebibytes: int) -> D:
    try:
        return _validate(path, kind, json.loads(read_text(path, mebibytes)))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None


def _validate(path: Path, kind: type[D], value: object) -> D:
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        found = error.errors()[:_SHOWN_PROBLEMS]
        raise InputError("\n".join(f"{path}: {_describe(one, kind)}" for one in found)) from None


def suggest(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word, known, n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def _describe(details: ErrorDetails, kind: type[Document]) -> str:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in details["loc"])
    key = key.lstrip(".")
    if details["type"] == "extra_forbidden":
        schema = kind.model_json_schema()
        tables = [schema, *schema.get("$defs", {}).values()]
        known = [name for table in tables for name in table.get("properties", {})]
        return f"unknown key '{key}'.{suggest(str(details['loc'][-1]), known)}"
    if details["type"] == "missing":
        return f"missing key '{key}'."
    if key == "format":
        return f"'format' is {details['input']!r}, and this samebits reads format 1."
    message = details["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
    return f"'{key}': {message}" if key else message
