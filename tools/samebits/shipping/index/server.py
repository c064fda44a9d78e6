"""Serves an index's folder over HTTP, read-only."""

import os
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import quote

from packaging.utils import canonicalize_name
from werkzeug import exceptions, serving
from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response
from werkzeug.wsgi import wrap_file

from samebits.base import progress
from samebits.base.errors import InputError

_SIMPLE = "application/vnd.pypi.simple"
_HTML = "text/html"
# What a client may ask for, with the file and the type that it gets. The first wins a tie.
_OFFERS = {
    _HTML: ("index.html", _HTML),
    f"{_SIMPLE}.v1+json": ("index.json", f"{_SIMPLE}.v1+json"),
    f"{_SIMPLE}.v1+html": ("index.html", f"{_SIMPLE}.v1+html"),
    f"{_SIMPLE}.latest+json": ("index.json", f"{_SIMPLE}.v1+json"),
    f"{_SIMPLE}.latest+html": ("index.html", f"{_SIMPLE}.v1+html"),
}
_PAGES = {name for name, _ in _OFFERS.values()}
_TYPES = {".html": _HTML, ".json": "application/json", ".metadata": "text/plain"}
_NEVER_CHANGE = (".whl", ".metadata")
_CHUNK = 1 << 18


class _Handler(serving.WSGIRequestHandler):
    timeout = 120  # Or a client that falls silent would keep its thread for ever.

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        progress.say(f"{self.address_string()} {self.requestline!a} {code}")


def listen(root: Path, host: str, port: int) -> tuple[str, Callable[[], None]]:
    """Returns the address, and a function that answers there until it is interrupted."""
    is_v6 = ":" in host
    try:
        # Left to bind for itself, werkzeug prints its own advice and exits.
        bound = socket.create_server(
            (host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        cause = f"Cannot listen on {host} port {port}: {error}."
        raise InputError(cause, "Choose another --host or --port.") from None
    with bound:
        application = Request.application(partial(_answer, root.resolve()))
        server = serving.make_server(
            host, port, application, threaded=True, request_handler=_Handler, fd=bound.fileno()
        )
        port = bound.getsockname()[1]
    return f"http://{f'[{host}]' if is_v6 else host}:{port}/", server.serve_forever


def _answer(root: Path, request: Request) -> Response:
    if request.method not in ("GET", "HEAD"):
        raise exceptions.MethodNotAllowed(["GET", "HEAD"])
    has_slash = request.path.endswith("/")
    parts = request.path.removesuffix("/").split("/")[1:]
    if parts[:1] == ["simple"] and len(parts) <= 2 and parts[-1] not in _PAGES:
        canonical = [*parts[:1], *map(canonicalize_name, parts[1:])]
        _find(root, [*canonical, "index.html"])
        if parts != canonical or not has_slash:
            # Relative, so that it holds behind a proxy that adds a prefix.
            return redirect(f"{'../' * has_slash}{quote(canonical[-1])}/", 301)
        return _negotiate(request, root, parts)
    path = _find(root, [*parts, "index.html"] if has_slash else parts)
    return _send(request, path, _TYPES.get(path.suffix, "application/octet-stream"))


def _negotiate(request: Request, root: Path, parts: list[str]) -> Response:
    accepted = request.accept_mimetypes
    best = accepted.best_match(_OFFERS) if accepted else _HTML
    if best is None:
        raise exceptions.NotAcceptable(f"This page is available as {', '.join(_OFFERS)}.")
    name, mimetype = _OFFERS[best]
    response = _send(request, _find(root, [*parts, name]), mimetype)
    response.vary.add("Accept")
    return response


def _find(root: Path, parts: list[str]) -> Path:
    """A plain file in the folder, reached through no link and no name that starts with a dot."""
    path = root.joinpath(*parts)
    is_plain = all(part and not part.startswith(".") for part in parts)
    # Unlike pathlib's, this isfile says no to a name that is too long or holds a NUL.
    if not (is_plain and os.path.isfile(path) and path.resolve() == path):
        raise exceptions.NotFound
    return path


def _send(request: Request, path: Path, mimetype: str) -> Response:
    """Describes the file that it opened, because a publisher may replace a page at any time."""
    try:
        file = path.open("rb")
    except OSError:
        raise exceptions.NotFound from None
    status = os.fstat(file.fileno())
    body = wrap_file(request.environ, file, _CHUNK)
    response = Response(body, mimetype=mimetype, direct_passthrough=True)
    response.content_length = status.st_size
    response.set_etag(f"{status.st_ino:x}-{status.st_mtime_ns:x}-{status.st_size:x}")
    lasts = path.suffix in _NEVER_CHANGE
    response.headers["Cache-Control"] = "max-age=31536000, immutable" if lasts else "no-cache"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.accept_ranges = "bytes"
    try:
        return response.make_conditional(request, True, status.st_size)
    except exceptions.RequestedRangeNotSatisfiable:
        file.close()
        raise
