import pytest

from tests.support import copy_project


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """No test here changes it, so they share one copy."""
    return copy_project(tmp_path_factory.mktemp("project"))
