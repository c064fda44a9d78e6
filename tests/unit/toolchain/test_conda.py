"""Real rattler, against a channel on loopback."""

import io
import json
import tarfile

import pytest

from samebits.base import digests
from samebits.base.errors import ToolError
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.lock import Lock

PLACEHOLDER = "/opt/placeholder"


@pytest.fixture(autouse=True)
def _mirror(server, monkeypatch):
    monkeypatch.setenv("SAMEBITS_CONDA_CHANNEL", server.url)


def publish(server, text):
    paths = [
        {
            "_path": "where",
            "path_type": "hardlink",
            "file_mode": "text",
            "prefix_placeholder": PLACEHOLDER,
        }
    ]
    members = {
        "where": text,
        "info/index.json": json.dumps(
            {"name": "tiny", "version": "1", "build": "0", "build_number": 0}
        ),
        "info/paths.json": json.dumps({"paths": paths, "paths_version": 1}),
    }
    path = server.folder / "linux-64" / "tiny-1-0.tar.bz2"
    path.parent.mkdir(exist_ok=True)
    with tarfile.open(path, "w:bz2") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))
    package = {"subdir": "linux-64", "file": path.name, "sha256": digests.of_file(path)}
    return Lock(format=1, name="tiny", specs=["tiny"], packages=[package])


def test_a_package_learns_its_final_prefix(server, cache):
    prefix = conda.install(publish(server, PLACEHOLDER), cache)
    assert (prefix / "where").read_text() == str(prefix)


def test_a_package_with_another_hash_is_refused_and_not_kept(server, cache):
    lock = publish(server, PLACEHOLDER)
    publish(server, "other bytes")
    with pytest.raises(ToolError, match=r"(?s)Could not install tiny.*hash"):
        conda.install(lock, cache)
    assert list((cache.root / "toolchains").iterdir()) == []


def test_locks_hold_no_address():
    locks = list(Project.own().locks.iterdir())
    assert locks
    assert [path.name for path in locks if "://" in path.read_text()] == []
