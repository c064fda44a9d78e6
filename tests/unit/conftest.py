import os

import pytest

from samebits.base.project import Project
from tests.support import copy_project


@pytest.fixture
def project(tmp_path, tmp_path_factory):
    """A copy, free to be broken. Copying is slow, so an unchanged one goes on to the next test."""
    spare, folder = tmp_path_factory.getbasetemp() / "spare-project", tmp_path / "project"
    if not spare.exists():
        copy_project(spare)
    before = _fingerprint(spare.rename(folder))
    yield Project(folder)
    if _fingerprint(folder) == before:
        folder.rename(spare)


@pytest.fixture
def releases_up_to_2_7(project):
    """For a test that renders every release several times."""
    path = project.build / "releases.toml"
    path.write_text(path.read_text().partition('[[release]]\nline = "2.8"')[0])


def _fingerprint(folder):
    """A copy keeps the original's times, so any write, addition or removal shows."""
    found = {}
    for parent, _, names in os.walk(folder):
        for name in [".", *names]:
            status = os.lstat(f"{parent}/{name}")
            found[parent, name] = status.st_mtime_ns, status.st_mode
    return found
