"""Hands a wheel to twine, for an index that is a server: devpi, Artifactory, Nexus."""

import os
import re
import sys
from contextlib import closing
from typing import Any

from samebits.base import process, progress
from samebits.base.cache import Cache
from samebits.base.errors import InputError, ToolError
from samebits.model.release.wheel_name import WheelName
from samebits.shipping.index.admission import Admitted

_CREDENTIALS = "Set TWINE_USERNAME and TWINE_PASSWORD, or keep the password in your keyring."
_TAKEN = "The server may have another file of this name. For a new build, raise the revision."
_SECONDS_TO_LIST = 30
_REMEDIES = {"400": _TAKEN, "401": _CREDENTIALS, "403": _CREDENTIALS, "409": _TAKEN}
_TWINE = [sys.executable, "-I", "-m", "twine", "--no-color", "upload", "--non-interactive"]


def require_plain(url: str) -> None:
    """Neither message repeats the URL, which may hold a secret in any place."""
    if re.search(r"[@?#]", url):
        raise InputError(
            "The upload URL must not hold credentials or a query, because `ps` would show them.",
            _CREDENTIALS,
        )
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?(/\S*)?", url):
        raise InputError("The upload URL must look like https://HOST/PATH.")


def upload(cache: Cache, wheel: Admitted, url: str) -> bool:
    """Returns False if the server had these bytes already."""
    require_plain(url)
    if _is_listed(wheel, url):
        return False
    title = f"Uploading {wheel.path.name} to {url}"
    with cache.scratch("upload") as scratch, progress.step(title):
        copy, log = scratch / wheel.path.name, scratch / "twine.log"
        wheel.copy_to(copy)
        try:
            process.run(
                [*_TWINE, "--disable-progress-bar", f"--repository-url={url}", copy],
                # Wide, so that twine breaks no line, and no password with it.
                env={**os.environ, "COLUMNS": "10000"},
                log=log,
                failure="",
            )
        except ToolError:
            raise _failure(cache, url, log.read_text(errors="replace")) from None
    return True


def _is_listed(wheel: Admitted, url: str) -> bool:
    """Whatever stops this from being known is left for the upload to report."""
    from twine import exceptions, settings  # Slow to import.

    names = {"username": "TWINE_USERNAME", "password": "TWINE_PASSWORD", "cacert": "TWINE_CERT"}
    given: dict[str, Any] = {key: os.environ.get(name) for key, name in names.items()}
    page = f"{url.rstrip('/')}/simple/{WheelName.of(wheel.path.name).distribution}/"
    try:
        server = settings.Settings(repository_url=url, non_interactive=True, **given)
        with closing(server.create_repository()) as repository:
            listing = repository.session.get(page, timeout=_SECONDS_TO_LIST)
    except (exceptions.TwineException, OSError, ValueError):
        return False
    return listing.ok and wheel.sha256 in listing.text


def _failure(cache: Cache, url: str, output: str) -> ToolError:
    # twine repeats what the server says, and a server may repeat what it was sent.
    if password := os.environ.get("TWINE_PASSWORD"):
        output = output.replace(password, "***")
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    log = cache.log("upload")
    log.write_text("\n".join([*lines, ""]))
    first = next((n for n, line in enumerate(lines) if line.startswith("ERROR")), -1)
    gist = " ".join(" ".join(lines[first:]).removeprefix("ERROR").split())[:400]
    status = re.match(r"HTTPError: (\d+)", gist)
    remedy = _REMEDIES.get(status[1] if status else "", "Check the URL, and the server's own log.")
    if gist.startswith("NonInteractive"):
        remedy = _CREDENTIALS
    return ToolError(f"Could not upload to {url}.\n  {gist}", remedy, log)
