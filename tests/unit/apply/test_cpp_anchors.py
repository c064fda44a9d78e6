import pytest

from samebits.building.apply.anchors import EditError, apply_edit
from samebits.model.patchset.parts import Edit

SOURCE = """\
#include "a.h"  // é

namespace outer {

template <typename T>
class Forward {
  void Run(Call* call) { Tensor* result = nullptr; }
};

template <typename T>
class Backward {
  void Run(Call* call) override {
    CHECK(call, first,
          second);

    if (on_gpu) {
      CHECK(call, refused);
    }

    if (other) {
      Keep();
      Drop();
    }
    // Makes the result.
    Tensor* result = nullptr;
  }
  bool member_;
};

template <typename T>
void Outside<T>::Run() {
  Last();
}

}  // namespace outer
"""


def edit(source=SOURCE, **keys):
    keys = {
        "function": "Backward::Run",
        **({} if "remove" in keys else {"insert": "New();"}),
        **keys,
    }
    return apply_edit(source, Edit(route="source", file="a.cc", **keys))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"before": "Tensor* result"}, "    }\n\n    New();\n\n    // Makes the result.\n"),
        ({"after": "first", "needs": ["member_"]}, "second);\n\n    New();\n\n    if"),
        ({"after": "refused"}, "refused);\n    }\n\n    New();\n"),
        ({}, "override {\n    New();\n\n    CHECK"),
        ({"function": "Outside::Run", "before": "Last"}, "  New();\n\n  Last();"),
        ({"function": None, "before": "namespace outer"}, "New();\n\nnamespace outer {"),
        ({"function": None, "after": "a.h"}, "// é\n\nNew();\n"),
        ({"after": "first", "insert": "#if A\nNew();\n#endif"}, "\n#if A\n    New();\n#endif\n"),
        ({"remove": "refused"}, "second);\n\n    if (other) {"),
        ({"remove": "Drop"}, "      Keep();\n    }\n"),
    ],
)
def test_edits_take_whole_statements(keys, expected):
    edited = edit(**keys)
    assert expected in edited
    assert edit(SOURCE.replace("\n", "\r\n"), **keys) == edited.replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"before": "CHECK"}, r"matches 2 times.*\n  At line 13: .*\n  At line 17: "),
        (
            {"before": "Tensor *result"},
            r"0 times.*\n  Closest, line 25: Tensor\* result = nullptr;",
        ),
        ({"before": "Makes the"}, "matches 0 times"),
        ({"function": "Backwards::Run"}, "Closest, line 12: Backward::Run"),
        ({"needs": ["members_"]}, r"needs the name members_.*\n  Closest, line 27: bool member_"),
        ({"function": "Forward::Run", "before": "result"}, "more than one statement"),
    ],
)
def test_a_miss_shows_the_closest_text(keys, message):
    with pytest.raises(EditError, match=message):
        edit(**keys)


def test_a_phrase_picks_one_of_the_specializations_that_share_a_name():
    source = "".join(
        f"template <>\nstruct Op<{kind}> {{\n  void Run() {{\n    On{kind}();\n  }}\n}};\n"
        for kind in ("Cpu", "Gpu")
    )
    edit = Edit(route="source", file="a.cc", function="Op::Run", before="OnGpu", insert="Ours();")
    assert "Ours();\n\n    OnGpu();" in apply_edit(source, edit)
    with pytest.raises(EditError, match="2"):
        apply_edit(source, edit.model_copy(update={"before": "On"}))


def test_lines_put_first_are_indented_from_the_start_of_a_long_signature():
    source = "class A {\n  void Run(int one,\n           int two) {\n    Last();\n  }\n};\n"
    edit = Edit(route="source", file="a.cc", function="A::Run", insert="First();")
    assert "{\n    First();\n\n    Last();" in apply_edit(source, edit)


def test_a_body_on_one_line_has_no_first_place():
    with pytest.raises(EditError, match="whole body on one line"):
        edit(function="Forward::Run", insert="First();")


def test_an_include_is_found_in_a_file_that_does_not_parse_as_a_whole():
    source = '#ifdef X\n#include "a.h"\nclass A {\n  A(int b,\n#ifdef B\n'
    edit = Edit(route="source", file="a.cc", before="a.h", insert='#include "ours.h"')
    assert '"ours.h"\n#include "a.h"' in apply_edit(source, edit)
