"""Keeps passwords and tokens out of logs and messages."""

import re

_IN_URL = re.compile(r"(?<=://)[^/\s]+(?=@)")
# As in Bazel's --remote_header=NAME=VALUE. The value may hold spaces, as "Bearer TOKEN" does.
_IN_HEADER = re.compile(r"(--\w+_header[= ]'?[\w-]+=)(?:(?! --)[^'\n])*")


def hidden(text: str) -> str:
    return _IN_HEADER.sub(r"\1***", _IN_URL.sub("***", text))
