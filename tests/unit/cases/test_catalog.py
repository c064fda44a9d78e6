import runpy

import numpy as np
import pytest

from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.model.cases import catalog, golden
from samebits.model.patchset.series import patches_for
from samebits.model.release.table import releases, resolve
from tests.support import replace


def cases_of(project, line="2.3"):
    release = resolve(project, line)
    return catalog.of_patches(patches_for(project, release), release)


def test_a_case_has_the_same_inputs_each_time_and_no_other_has_them():
    def inputs():
        return [
            b"".join(np.asarray(value).tobytes()[:64] for value in case.arguments().values())
            for case in cases_of(Project.own())
            if isinstance(case, catalog.CallCase)
        ]

    first = inputs()
    assert first == inputs()
    assert len(set(first)) == len(first)


def test_a_declaration_has_a_range_of_its_own():
    has_bfloat16 = [
        any("bfloat16" in c.id for c in cases_of(Project.own(), v)) for v in ("2.3", "2.21")
    ]
    assert has_bfloat16 == [False, True]


def test_every_pixel_has_at_least_three_contributors():
    for case in cases_of(Project.own()):
        if not case.group.startswith(("resize-", "crop-")):
            continue
        functions = runpy.run_path(str(case.folder / "cases.py"))
        arguments = case.arguments()
        # A sample's weights sum to 1, so a pixel whose weights exceed 2 has three or more.
        arguments["grads"] = np.ones_like(arguments["grads"][..., :1])
        if case.ops != ("CropAndResizeGradBoxes",):
            reference = functions.get("gradient") or functions["image_gradient"]
            assert reference(**arguments).min() > 2, case.id


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("cases.toml", "dtypes", "dtype", r"unknown key 'calls\[0\].dtype'. Did you mean 'dtypes'"),
        (
            "cases.toml",
            '"upsampled"',
            '"upsample"',
            "no function upsample. Did you mean 'upsampled'",
        ),
        ("cases.toml", '["float32", "float64"]', "[]", r"calls\[0\].dtypes"),
        ("cases.toml", '"float64"]', '"float32"]', "float32,channels=3 is declared twice"),
        ("cases.toml", 'reference = "gradient"', "", "needs a 'reference'"),
        ("cases.toml", "oracle", 'exempt = [{ why = "No." }]\noracle', "name the 'devices'"),
        ("cases.toml", "oracle", 'exempt = [{ axis = "mode" }]\noracle', "missing key.*why"),
        ("cases.toml", "oracle", "tolerance = 1.0\noracle", "tolerance"),
        (
            "cases.toml",
            "format = 1",
            "format = 1\nonly_adds_api = true",
            "not for a patch with 'ops'",
        ),
        ("cases.py", "import numpy", "import nothing", "cases.py: ModuleNotFoundError"),
        ("patch.toml", 'ops = ["', 'ops = ["Other", "', "Other has no call on 2.3.4"),
    ],
)
def test_a_bad_declaration_says_where(project, file, old, new, message):
    replace(project.patches / "resize-nearest-grad" / file, old, new)
    with pytest.raises(InputError, match=message) as caught:
        cases_of(project)
    assert "resize-nearest-grad" in str(caught.value)


def test_sizes_that_the_function_does_not_take_are_named(project):
    replace(project.patches / "resize-bilinear-grad/cases.toml", "{ channels", "{ chanels")
    with pytest.raises(InputError, match=r"no size 'chanels'. Did you mean 'channels'"):
        cases_of(project)


def test_every_call_of_ours_has_a_golden_digest():
    project = Project.own()
    cases = (case for release in releases(project) for case in cases_of(project, release.line))
    assert {c.id for c in cases if isinstance(c, catalog.CallCase) and not c.golden} == set()


def test_a_golden_digest_is_never_replaced(tmp_path):
    golden.add(tmp_path, {"old": "0" * 16})
    golden.add(tmp_path, {"old": "1" * 16, "new": "2" * 16})
    assert golden.read(tmp_path) == {"new": "2" * 16, "old": "0" * 16}
