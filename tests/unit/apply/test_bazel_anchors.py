import pytest

from samebits.building.apply.anchors import EditError, apply_edit
from samebits.model.patchset.parts import Edit


def edit(deps, rule="op"):
    source = f'# é\nlibrary(name = "op_test")\nlibrary(\n    name = "op",\n    deps = {deps},\n)\n'
    edited = apply_edit(source, Edit(route="source", file="BUILD", rule=rule, deps=["//b/c:new"]))
    return edited.partition("deps = ")[2].removesuffix(",\n)\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("COMMON", 'COMMON + ["//b/c:new"]'),
        ("[]", '["//b/c:new"]'),
        ('COMMON + if_cuda(["//a"])', 'COMMON + if_cuda(["//a"]) + ["//b/c:new"]'),
        ('["//a",  # Why.\n]', '["//a",  # Why.\n] + ["//b/c:new"]'),
        (
            'A + [":local", "//b:x", "//z"] + B',
            'A + [\n        ":local",\n        "//b:x",\n'
            '        "//b/c:new",\n        "//z",\n    ] + B',
        ),
    ],
)
def test_a_dependency_holds_in_every_build(before, after):
    assert edit(before) == after


@pytest.mark.parametrize(
    ("rule", "message"), [("op_tests", "Closest, line 2: op_test"), ("op_test", "has no deps")]
)
def test_a_miss_is_explained(rule, message):
    with pytest.raises(EditError, match=message):
        edit("[]", rule)
