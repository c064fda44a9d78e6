"""The pages that installers read: PEPs 503, 592, 658 and 714 in HTML, and 691 and 700 in JSON.

They are part of the folder's format: `index check` holds a stored index to these exact bytes.
"""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC
from html import escape
from urllib.parse import quote

from samebits.shipping.index.ledger import Entry

_API_VERSION = "1.1"


def render(wheels: Sequence[Entry]) -> dict[str, str]:
    """By path. Every link is relative, so the folder may be served under any prefix."""
    projects: dict[str, list[Entry]] = {}
    for wheel in sorted(wheels, key=lambda wheel: (wheel.project, wheel.version, wheel.filename)):
        projects.setdefault(wheel.project, []).append(wheel)
    pages = {
        "simple/index.html": _html("Projects", {name: {"href": f"{name}/"} for name in projects}),
        "simple/index.json": _json(projects=[{"name": name} for name in projects]),
    }
    for name, own in projects.items():
        links = {wheel.filename: _attributes(wheel) for wheel in own}
        pages[f"simple/{name}/index.html"] = _html(f"Links for {name}", links)
        pages[f"simple/{name}/index.json"] = _json(
            name=name,
            versions=list(dict.fromkeys(str(wheel.version) for wheel in own)),
            files=[_fields(wheel) for wheel in own],
        )
    return pages


def _attributes(wheel: Entry) -> dict[str, str | None]:
    return {
        # Buckets read a bare + as a space.
        "href": f"{quote(wheel.filename)}#sha256={wheel.sha256}",
        "data-requires-python": wheel.requires_python,
        "data-core-metadata": f"sha256={wheel.metadata_sha256}",
        "data-dist-info-metadata": f"sha256={wheel.metadata_sha256}",
        "data-yanked": wheel.yanked,
    }


def _fields(wheel: Entry) -> dict[str, object]:
    fields = {
        "filename": wheel.filename,
        "url": quote(wheel.filename),
        "hashes": {"sha256": wheel.sha256},
        "requires-python": wheel.requires_python,
        # Not under its older name too: in JSON, that crashes the pips that know no other.
        "core-metadata": {"sha256": wheel.metadata_sha256},
        "size": wheel.size,
        "upload-time": f"{wheel.published.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "yanked": wheel.yanked or False,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _html(title: str, links: Mapping[str, Mapping[str, str | None]]) -> str:
    lines = [
        "<!DOCTYPE html>",
        '<html lang="en">',
        "<head>",
        '<meta charset="utf-8">',
        f'<meta name="pypi:repository-version" content="{_API_VERSION}">',
        f"<title>{escape(title)}</title>",
        "</head>",
        "<body>",
    ]
    for text, attributes in links.items():
        pairs = " ".join(f'{key}="{escape(value)}"' for key, value in attributes.items() if value)
        lines.append(f"<a {pairs}>{escape(text)}</a><br>")
    page = "\n".join([*lines, "</body>", "</html>", ""])
    # pip believes a server's charset over the page's, and ASCII is the same in all of them.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _json(**fields: object) -> str:
    return json.dumps({"meta": {"api-version": _API_VERSION}, **fields}, indent=1) + "\n"
