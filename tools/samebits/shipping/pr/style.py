"""Writes a new file as upstream's master would have it."""

import functools
import re
import subprocess
from pathlib import PurePosixPath

import clang_format

_LICENCE = """\
Copyright {year} The TensorFlow Authors. All Rights Reserved.

Licensed under the Apache License, Version 2.0 (the "License");
you may not use this file except in compliance with the License.
You may obtain a copy of the License at

    http://www.apache.org/licenses/LICENSE-2.0

Unless required by applicable law or agreed to in writing, software
distributed under the License is distributed on an "AS IS" BASIS,
WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
See the License for the specific language governing permissions and
limitations under the License.
"""
_RULE = "=" * 78

# The templates use the one spelling that every release has. Master has deprecated it.
_RENAMES = {r"(?<![\w:])Status\(\)": "absl::OkStatus()", r"(?<![\w:])Status\b": "absl::Status"}


def restyled(path: str, text: str, year: int) -> str:
    """A BUILD file states its licence in a call of its own."""
    licence = _LICENCE.format(year=year)
    suffix = PurePosixPath(path).suffix
    if suffix == ".py":
        comment = "".join(f"# {line}".rstrip() + "\n" for line in [*licence.splitlines(), _RULE])
        return comment + text
    if suffix not in (".h", ".cc"):
        return text
    for old, new in _RENAMES.items():
        text = re.sub(old, new, text)
    return formatted(path, f"/* {licence}{_RULE}*/\n\n{text}")


@functools.cache
def formatted(path: str, text: str) -> str:
    program = clang_format.get_executable("clang-format")
    command = [program, "--style=Google", f"--assume-filename={path}"]
    return subprocess.check_output(command, input=text, encoding="utf-8")


def differs(ours: str, theirs: str) -> bool:
    """In more than its copyright's year and its line endings."""
    return ours.splitlines()[1:] != theirs.splitlines()[1:]
