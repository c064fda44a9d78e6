"""What the Apache License asks of a changed wheel: to say so, and to carry the terms."""

from collections.abc import Collection
from importlib import metadata

from samebits.building.wheel.provenance import Provenance

SUMMARY = "Changed by samebits to be deterministic, and not an official build."

_NOTICE = """\
This is not an official TensorFlow wheel, and TensorFlow's authors do not endorse it.
samebits made it from {origin},
with the patches that samebits.json lists.

What samebits added is under the Apache License 2.0, which is in this folder. A private
patch is under its owner's terms. TensorFlow's own license and notices still apply.
"""

_ADDON_NOTICE = """\
This is not part of TensorFlow, and TensorFlow's authors do not endorse it. It changes
none of TensorFlow's files. samebits made it with the patches that samebits.json lists.

It is under the Apache License 2.0, which is in this folder. A private patch is under its
owner's terms. Its library holds code that was compiled from the headers of
{origin}.
That wheel's license and notices apply to that code.
"""


def license_text() -> bytes:
    text = metadata.distribution("samebits").read_text("licenses/LICENSE")
    assert text, "samebits was installed without its license."
    return text.encode()


def of_wheel(provenance: Provenance, changed: Collection[str], added: Collection[str]) -> bytes:
    if provenance.source:
        origin = f"TensorFlow's sources at the commit {provenance.source.commit}"
    else:
        assert provenance.stock_wheel
        origin = provenance.stock_wheel.filename
    lists = (
        f"\n{title}:\n" + "".join(f"  {path}\n" for path in sorted(paths))
        for title, paths in {"Changed files": changed, "Added files": added}.items()
        if paths
    )
    return "".join([_NOTICE.format(origin=origin), *lists]).encode()


def of_addon(provenance: Provenance) -> bytes:
    assert provenance.stock_wheel
    return _ADDON_NOTICE.format(origin=provenance.stock_wheel.filename).encode()
