"""Keeps passwords and tokens out of logs and messages."""

import re

_URL = re.compile(r"://\S+")
_IN_URL = re.compile(
    r"(?<=://)(?:[^/\s:]+:\S+|[^/\s]+)(?=@)"  # A password may hold a slash.
    r"|(?<=/t/)[^/\s]+(?=/)"  # conda's tokens.
)
# As in Bazel's --remote_header=NAME=VALUE. The value may hold spaces, as "Bearer TOKEN" does.
_IN_HEADER = re.compile(r"(--\w+_header[= ]'?[\w.-]+=)(?:(?! --)[^'\n])*")
_IN_QUERY = re.compile(r"(?i)([?&][\w-]*(?:token|key|secret|password|sig|signature)=)[^&#\s']+")


def hidden(text: str) -> str:
    for pattern in (_IN_HEADER, _IN_QUERY):
        text = pattern.sub(r"\1***", text)
    return _URL.sub(lambda url: _IN_URL.sub("***", url[0]), text)
