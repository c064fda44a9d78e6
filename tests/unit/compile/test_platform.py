import pytest

from samebits.base.errors import ToolError
from samebits.building.compile.platform import (
    raised_tag,
    require_own_standard_library,
    require_within,
)


@pytest.mark.parametrize("newer", ["GLIBC_2.18", "GLIBCXX_3.4.20", "CXXABI_1.3.9"])
def test_a_symbol_newer_than_the_tag_is_refused(newer):
    needed = {"GLIBC_2.2.5", "GLIBC_2.17", "GLIBCXX_3.4.9", "tensorflow", newer}
    require_within(["manylinux_2_28_x86_64"], needed)
    with pytest.raises(ToolError, match=f"need {newer}, which"):
        require_within(["manylinux_2_17_x86_64", "manylinux2014_x86_64"], needed)


@pytest.mark.parametrize(
    ("tag", "raised"),
    [
        ("manylinux1", True),
        ("manylinux2010", True),
        ("manylinux_2_12", True),
        ("manylinux2014", False),
        ("manylinux_2_27", False),
        ("linux", False),
    ],
)
def test_only_a_tag_older_than_the_toolchain_is_raised(tag, raised):
    assert raised_tag([f"{tag}_x86_64"]) == ("manylinux2014_x86_64" if raised else None)


@pytest.mark.parametrize(
    "symbol", ["_ZNKSs7compareEmmPKc", "_ZSt20__throw_length_errorPKc", "_ZTVSo"]
)
def test_only_tensorflows_own_symbols_and_its_libcxx_may_come_from_it(symbol):
    fine = ["_ZN10tensorflow6TensorD1Ev", "_ZNSt3__15mutex4lockEv"]
    require_own_standard_library(fine)
    with pytest.raises(ToolError, match=f"take {symbol} from"):
        require_own_standard_library([*fine, symbol])
