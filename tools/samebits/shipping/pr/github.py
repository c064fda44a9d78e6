"""The four calls of GitHub's REST API that a pull request needs."""

import http.client
import json
import os
import re
import shutil
import subprocess
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

from pydantic import BaseModel, TypeAdapter, ValidationError

from samebits.base.errors import InputError, SamebitsError, ToolError

API = "https://api.github.com"
_SECONDS = 60
_LOOPBACK = ("127.0.0.1", "::1", "localhost")

T = TypeVar("T")


class PullRequest(BaseModel):
    number: int
    html_url: str


class _User(BaseModel):
    login: str


@dataclass(frozen=True)
class GitHub:
    api: str
    repository: str
    token: str = field(repr=False)

    @classmethod
    def of(cls, api: str, repository: str) -> "GitHub":
        if not re.fullmatch(r"\w+://([\w.-]+|\[::1\])(:\d+)?[\w./-]*", api, re.ASCII):
            raise InputError(f"{api[:200]!r} is not an API's URL.", f"Write one like {API}.")
        url = urlsplit(api)
        if url.scheme != "https" and (url.scheme, url.hostname in _LOOPBACK) != ("http", True):
            raise InputError(f"--api must be an https URL, to protect your token: {api[:200]!r}")
        if not re.fullmatch(r"\w[\w-]*/\.?\w[\w.-]*", repository, re.ASCII):
            raise InputError(f"--repo must be OWNER/NAME, not {repository[:200]!r}.")
        return cls(api.rstrip("/"), repository, _token(url.netloc.lower().removeprefix("api.")))

    def login(self) -> str:
        return self._ask(_User, "GET", "/user").login

    def find(self, head: str, base: str) -> PullRequest | None:
        query = urlencode({"state": "open", "head": head, "base": base})
        return next(iter(self._ask(list[PullRequest], "GET", f"{self._pulls}?{query}")), None)

    def open_draft(self, head: str, base: str, title: str, body: str) -> PullRequest:
        fields = {"head": head, "base": base, "title": title, "body": body, "draft": True}
        return self._ask(PullRequest, "POST", self._pulls, fields)

    def update(self, pull: PullRequest, title: str, body: str) -> PullRequest:
        fields = {"title": title, "body": body}
        return self._ask(PullRequest, "PATCH", f"{self._pulls}/{pull.number}", fields)

    @property
    def _pulls(self) -> str:
        return f"/repos/{self.repository}/pulls"

    def _ask(self, kind: type[T], method: str, path: str, fields: object = None) -> T:
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": "samebits",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        data = None if fields is None else json.dumps(fields).encode()
        request = urllib.request.Request(self.api + path, data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urllib.request.urlopen(request, timeout=_SECONDS) as reply:
                return TypeAdapter(kind).validate_json(reply.read())
        except urllib.error.HTTPError as error:
            with error:
                raise _explained(error, _said(error.read()).replace(self.token, "***")) from None
        except (OSError, http.client.HTTPException) as error:
            raise ToolError(f"Could not reach {self.api}: {error}") from None
        except ValidationError:
            raise ToolError(f"{self.api} did not answer {path} in GitHub's format.") from None


def _token(host: str) -> str:
    """As gh chooses it, so that github.com's token goes to no other company's server."""
    is_githubs = re.fullmatch(r"(github|[\w-]+\.ghe)\.com(:443)?", host)
    name = "TOKEN" if is_githubs else "ENTERPRISE_TOKEN"
    token = os.environ.get(f"GH_{name}") or os.environ.get(f"GITHUB_{name}") or ""
    if not token and (gh := shutil.which("gh")):
        command = [gh, "auth", "token", f"--hostname={host}"]
        token = subprocess.run(command, capture_output=True, text=True).stdout
    if not re.fullmatch(r"[!-~]+", token.strip()):
        remedy = f"Set GH_{name}, or run `gh auth login --hostname {host}`."
        raise InputError(f"There is no token for {host}.", remedy)
    return token.strip()


def _said(body: bytes) -> str:
    """A 422 has a list of errors, each with a message or else a field and a code."""
    try:
        reply: Any = json.loads(body)
        details = [
            error
            if isinstance(error, str)
            else error.get("message") or f"{error['field']} is {error['code']}"
            for error in reply.get("errors", [])
        ]
        return ": ".join(map(str, [reply["message"], *details]))[:1000]
    except (ValueError, LookupError, AttributeError, TypeError):
        return "no reason"


def _explained(error: urllib.error.HTTPError, said: str) -> SamebitsError:
    cause = f"GitHub answered {error.code}: {said}"
    wait, reset = error.headers.get("retry-after", ""), error.headers.get("x-ratelimit-reset", "")
    is_spent = error.headers.get("x-ratelimit-remaining") == "0" and reset.isdigit()
    if error.code == 429 or (error.code == 403 and (wait or is_spent or "rate limit" in said)):
        when = f"in {wait or 60} seconds"
        if is_spent and not wait:
            when = f"after {datetime.fromtimestamp(int(reset), UTC):%H:%M:%S} UTC"
        return ToolError(cause, f"You have reached its rate limit. Send again {when}.")
    remedies = {
        401: "The token is wrong or has expired. Replace it, or run `gh auth login`.",
        403: "The token must be allowed to write pull requests.",
        404: "Check --repo, and that the token can see it.",
        422: "Check that --fork is a fork of --repo, and that --repo has the branch --into.",
    }
    if error.code in remedies:
        return InputError(cause, remedies[error.code])
    return ToolError(cause, "Send again later.")
