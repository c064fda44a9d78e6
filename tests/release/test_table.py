import pytest

from samebits.errors import InputError
from samebits.release.table import resolve


@pytest.mark.parametrize(
    ("wanted", "version"),
    [("2.3", "2.3.4"), ("2.3.4", "2.3.4"), (" 2.21 ", "2.21.0"), ("2.22.0", "2.22.0")],
)
def test_a_line_or_its_version_resolves(project, wanted, version):
    assert resolve(project, wanted).version == version


@pytest.mark.parametrize("wanted", ["2.2", "2.30", "2", "", "banana"])
def test_an_unknown_version_lists_the_known(project, wanted):
    with pytest.raises(InputError, match=r"Known versions: 2\.3 \(2\.3\.4\), 2\.21 "):
        resolve(project, wanted)
