import pytest
from hypothesis import given
from hypothesis import strategies as st

from samebits.base.errors import InputError
from samebits.model.release.table import resolve
from samebits.model.release.wanted import parse


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("2.3", "2.3.4"),
        ("2.3.1", "2.3.1"),
        ("v2.3.0", "2.3.0"),
        ("r2.3", "2.3.4"),
        ("2.3.x", "2.3.4"),
        ("  V2.3.X\n", "2.3.4"),
        ("2.4.0rc1", "2.4.0rc1"),
        ("v2.4.0-RC1", "2.4.0rc1"),
        ("2.4rc1", "2.4.0rc1"),
        ("2.2.0-dev20200428", "2.2.0.dev20200428"),
        ("tf-nightly==2.2.0.dev20200428", "2.2.0.dev20200428"),
        ("tensorflow-gpu==1.14", "1.14.0"),
        ("TensorFlow_GPU == 1.15", "1.15.0"),
        ("tensorflow[and-cuda]==2.15.*", "2.15.1"),
        ("TensorFlow 2.8", "2.8.4"),
        ("tf2.8", "2.8.4"),
        ("2.15.0.post1", "2.15.0.post1"),
        ("2.3.4+det.1", "2.3.4"),
        ("2.1", "2.1.4"),
        ("2.10", "2.10.1"),
        ("2.2", "2.2.3"),
        ("2.20", "2.20.0"),
    ],
)
def test_versions_as_people_write_them(project, text, version):
    assert resolve(project, text).version == version


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (" Latest", "latest"),
        ("tensorflow", "latest"),
        ("NIGHTLY", "nightly"),
        ("tf-nightly", "nightly"),
    ],
)
def test_channels(text, kind):
    assert parse(text).kind == kind


@pytest.mark.parametrize(
    "text",
    ["", "2", "2.x", "banana", "2.3.4.5", "2.3.1.x", "2,3", ">=2.3", "tensorflow==", "9" * 5000],
    ids=lambda text: text[:20],
)
def test_what_is_no_version_is_refused(text):
    with pytest.raises(InputError, match="Write a minor version such as"):
        parse(text)


def test_a_cpu_distribution_is_refused_with_the_one_to_use():
    with pytest.raises(InputError, match="Use tensorflow, which"):
        parse("tensorflow-cpu==2.3")


@given(st.text("0123456789.xvr-+!*= devtf", max_size=12))
def test_any_text_is_read_or_refused(text):
    try:
        wanted = parse(text)
    except InputError:
        return
    assert parse(str(wanted)).version == wanted.version
