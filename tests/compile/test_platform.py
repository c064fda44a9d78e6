import pytest

from samebits.compile.platform import require_within
from samebits.errors import ToolError


@pytest.mark.parametrize("newer", ["GLIBC_2.18", "GLIBCXX_3.4.20", "CXXABI_1.3.9"])
def test_a_symbol_newer_than_the_tag_is_refused(newer):
    needed = {"GLIBC_2.2.5", "GLIBC_2.17", "GLIBCXX_3.4.9", "tensorflow", newer}
    require_within("manylinux_2_27_x86_64", needed)
    with pytest.raises(ToolError, match=f"need {newer}, which"):
        require_within("manylinux2014_x86_64", needed)
