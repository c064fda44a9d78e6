"""Writes a new file as upstream's master would have it."""

import difflib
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
# Upstream has its own order of includes, with absl and Eigen first.
_STYLE = "{BasedOnStyle: Google, SortIncludes: Never}"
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


def with_changes_formatted(path: str, before: str, after: str) -> str:
    """Upstream's own lines stay as they are."""
    matcher = difflib.SequenceMatcher(None, before.splitlines(), after.splitlines(), autojunk=False)
    changes = matcher.get_opcodes() if path.endswith((".h", ".cc")) else []
    ranges = [f"--lines={a + 1}:{b}" for kind, _, _, a, b in changes if kind != "equal" and a < b]
    return formatted(path, after, *ranges) if ranges else after


@functools.cache
def formatted(path: str, text: str, *options: str) -> str:
    program = clang_format.get_executable("clang-format")
    command = [program, f"--style={_STYLE}", f"--assume-filename={path}", *options]
    return subprocess.check_output(command, input=text.encode()).decode()


def differs(ours: str, theirs: str) -> bool:
    """In more than its copyright's year and its line endings."""
    return ours.splitlines()[1:] != theirs.splitlines()[1:]
