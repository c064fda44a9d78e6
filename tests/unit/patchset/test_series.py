import pytest

from samebits.base.errors import InputError
from samebits.model.patchset.series import find, patches_for, series
from samebits.model.release.table import resolve
from tests.support import replace


def names(project, version):
    return [patch.name for patch in patches_for(project, resolve(project, version))]


def test_a_patch_ends_where_upstream_fixed_the_op(project):
    old, new = names(project, "2.3"), names(project, "2.21")
    assert ("resize-bilinear-grad" in old, "resize-bilinear-grad" in new) == (True, False)
    assert "crop-and-resize-grad" in new
    assert [name for name in new if name in old] == [name for name in old if name in new]


@pytest.mark.parametrize(
    ("patch", "old", "new", "message"),
    [
        ("resize-nearest-grad", "title =", "titel =", "unknown key 'titel'. Did you mean 'title'?"),
        ("resize-nearest-grad", "folder =", "foldr =", "unknown key 'files[0].foldr'"),
        ("resize-nearest-grad", "why =", "wy =", "missing key 'why'"),
        ("resize-nearest-grad", "format = 1", "format = 2", "'format' is 2"),
        ("resize-nearest-grad", '["ResizeNearestNeighborGrad"]', '"Op"', "'ops': Input should be"),
        (
            "resize-nearest-grad",
            'folder = "',
            'folder = "../',
            "'files[0].folder': must be a relative",
        ),
        ("resize-nearest-grad", 'folder = "', 'into = "/', "'files[0].into': must be a relative"),
        ("resize-gather", '"image-gather"', '"image-gahter"', "Did you mean 'image-gather'?"),
        ("resize-nearest-grad", "format = 1", "format = ", "line 1"),
        ("resize-bilinear-grad", '"<2.7"', '"2.7"', "'2.7' is not a range, such as"),
        ("resize-bilinear-grad", 'in = "2.7"', 'in = "v2"', "'v2' is not a minor version"),
        ("resize-bilinear-grad", 'in = "2.7"', "in = 2.7", "Put its value in quotes"),
        ("resize-bilinear-grad", '= "ops"', "= 'a\\b'", "is not a path with forward slashes"),
        ("resize-bilinear-grad", '_op.cc"', '_op.cpp"', "make it end in .cc"),
        ("resize-bilinear-grad", '_op.cc"', '_op.txt"', "a wheel would lack"),
        ("resize-bilinear-grad", ', type = "bool"', "", "an 'attribute' and its 'type'"),
        ("resize-bilinear-grad", ', "overlay-runtime"', "", 'requires = ["overlay-runtime"]'),
        ("bincount", 'ops = ["Bincount"]', 'ops = ["BinCount"]', "Did you mean 'Bincount'?"),
        ("overlay-runtime", 'after = "HAS_NATIVE_ONEDNN"', "", "'edits[1]': give an anchor"),
        ("overlay-runtime", "after =", 'before = "x"\nafter =', "'edits[1]': give only one of"),
        ("overlay-runtime", "after =", "rule =", "'rule' is not for a python file"),
        ("overlay-runtime", 'tensorflow/__init__.py"', 'a.txt"', "'file' must be one of .py"),
        ("resize-nearest-grad", 'route = "source"', "", 'add route = "source"'),
        ("resize-nearest-grad", "remove =", "rule =", "'rule' is not for a c++ file"),
        ("resize-nearest-grad", "remove =", "after =", "give lines to 'insert'"),
    ],
)
def test_a_mistake_names_its_file_and_key(project, patch, old, new, message):
    path = find(project, patch).manifest_path
    replace(path, old, new)
    with pytest.raises(InputError) as caught:
        series(project)
    assert str(path) in str(caught.value)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("", "does not list crop-and-resize-grad"),
        ('"crop-and-resize-grad", "crop-and-resize-grad",', "twice"),
        ('"crop-and-resize-grad", "absent",', "no file .*absent/patch.toml"),
    ],
)
def test_the_series_and_the_folders_must_agree(project, new, message):
    replace(project.patches / "series.toml", '"crop-and-resize-grad",', new)
    with pytest.raises(InputError, match=message):
        series(project)


def test_a_requirement_must_cover_the_release(project):
    replace(
        project.libraries / "image-gather" / "patch.toml", "why =", 'tensorflow = "<2.4"\nwhy ='
    )
    with pytest.raises(InputError, match=r"image-gather, which is not a patch for 2\.21\.0"):
        names(project, "2.21")


def test_a_patch_of_an_op_needs_cases(project):
    (project.patches / "resize-nearest-grad" / "cases.toml").unlink()
    with pytest.raises(InputError, match=r"needs a cases\.toml"):
        series(project)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"#" * (2**20 + 1), "limit of 1 MiB"), (b"\xff\xfe", "not UTF-8")],
    ids=["large", "utf-16"],
)
def test_an_unreadable_manifest_is_refused(project, content, message):
    (project.libraries / "image-gather" / "patch.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        series(project)
