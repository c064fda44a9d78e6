import pytest

from tests.support import snapshot
from tests.unit.index import makers

PRIVATE, LATER_PRIVATE = "2.3.4+det.1.private.hb0", "2.3.4+det.1.private.ha0"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2.3.4+det.1", "2.3.4+det.1.edited.h01"),
        ("2.3.4+det.1", "2.3.4+det.2.src.h01"),
        (PRIVATE, "2.3.4+det.2"),
        (PRIVATE, LATER_PRIVATE),
        (LATER_PRIVATE, PRIVATE),
        (PRIVATE, "2.3.4+det.2.edited.h01.private.h02"),
    ],
)
def test_a_rival_gets_in_only_while_the_other_is_yanked(index, root, tmp_path, first, second):
    index("add", makers.wheel(tmp_path, first))
    rival = makers.wheel(tmp_path, second, tag=makers.TAG.replace("manylinux2014", "linux"))
    before = snapshot(root)
    assert "samebits index yank" in index("add", rival, code=1).err
    assert snapshot(root) == before
    index("yank", first, "--reason", "Replaced.")
    index("add", rival)
    assert "would choose between" in index("unyank", first, code=1).err


@pytest.mark.parametrize(
    "options",
    [
        {"version": "2.3.4+det.2.private.ha0"},
        {"version": "2.4.4+det.1"},
        {"version": "2.3.4+det.1", "tag": "cp37-cp37m-manylinux2014_x86_64"},
        {"version": "2.3.4+det.1", "name": "tensorflow_gpu"},
    ],
)
def test_a_newer_revision_or_another_target_is_no_rival(index, tmp_path, options):
    index("add", makers.wheel(tmp_path, PRIVATE))
    index("add", makers.wheel(tmp_path, **options))


def test_add_ons_compete_with_each_other_and_not_with_wheels(index, root, tmp_path):
    index("add", makers.wheel(tmp_path, PRIVATE))
    index("add", makers.addon(tmp_path, "2.3.4+det.1"))
    index("add", makers.addon(tmp_path, "2.3.4+det.2"))
    refused = index("add", makers.addon(tmp_path, "2.3.4+det.3.private.h01"), code=1)
    assert "between 2.3.4.3+private.h01 and 2.3.4.1, which is a different kind" in refused.err
    page = (root / "index.html").read_text()
    assert page.count("An add-on for the official TensorFlow 2.3.4<") == 2
    assert page.count("pip install --index-url") == 2
