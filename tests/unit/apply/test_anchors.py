import pytest

from samebits.building.apply.anchors import EditError, apply_edit
from samebits.model.patchset.parts import Edit

SOURCE = '''\
class A:
  def run(self):
    """A docstring
    of two lines."""
    total = add(
        first,
        second)
    if total: return total
    # A remark.
    return twice + twice

\f
class B:
  def run(self):
    @decorated
    def inner():
      return first

if old:
  def either(): pass
else:
  def either(): pass
last = 1'''


def edit(insert="NEW", **anchor):
    return apply_edit(SOURCE, Edit(file="a.py", insert=insert, **anchor))


@pytest.mark.parametrize(
    ("anchor", "expected"),
    [
        ({"function": "A.run"}, 'of two lines."""\n    NEW\n    total'),
        ({"function": "B.run"}, "(self):\n    NEW\n    @decorated"),
        ({"function": "B.run.inner"}, "inner():\n      NEW\n      return"),
        ({"before": "second"}, "    NEW\n    total = add("),
        ({"function": "A.run", "after": "first"}, "second)\n    NEW\n    if"),
        ({"after": "last ="}, "last = 1\nNEW\n"),
    ],
)
def test_lines_go_between_statements_at_their_indent(anchor, expected):
    edited = edit(**anchor)
    assert expected in edited
    assert [line for line in edited.splitlines() if "NEW" not in line] == SOURCE.splitlines()


@pytest.mark.parametrize(
    ("anchor", "message"),
    [
        ({"after": "absent"}, "matches 0 times"),
        ({"after": "total = sum("}, "Closest, line 5: total = add"),
        ({"function": "B.run.iner"}, "Closest, line 16: B.run.inner"),
        ({"after": "first"}, "matches 2 times"),
        ({"after": "twice"}, "matches 2 times"),
        ({"function": "run"}, "matches 0 times"),
        ({"function": "A"}, "matches 0 times"),
        ({"function": "either"}, "matches 2 times"),
        ({"function": "B.run", "after": "second"}, "matches 0 times"),
        ({"after": "A remark"}, "only a comment"),
        ({"after": "if total"}, "more than one statement"),
        ({"after": "second", "insert": "def ("}, "does not parse"),
    ],
)
def test_an_anchor_that_is_not_exact_is_refused(anchor, message):
    with pytest.raises(EditError, match=message):
        edit(**anchor)


TESTS = """\
import kept
import only_here
import unused


@kept.decorator
class Old:
  x = only_here.x


class Other:
  if (kept.a() and
      kept.b()):
    pass
"""


def edited(source=TESTS, **keys):
    return apply_edit(source, Edit(file="a.py", **keys))


def test_a_class_goes_with_the_imports_that_only_it_used():
    rest = TESTS[TESTS.index("class Other") :]
    assert edited(remove="class Old") == f"import kept\nimport unused\n\n\n{rest}"
    with pytest.raises(EditError, match="more than one statement"):
        edited("gone = 1; other = 2\n", remove="gone")


def test_a_class_is_set_off_and_its_names_must_be_imported():
    text = edited(before="class Old", insert="class New:\n  pass", needs=["kept"])
    assert "\n\n\nclass New:\n  pass\n\n\n@kept.decorator" in text
    with pytest.raises(EditError, match="needs the name np"):
        edited(before="class Old", insert="pass", needs=["np"])


def test_a_replacement_lines_up_under_its_phrase():
    assert "(c and\n      d and\n      kept.b())" in edited(replace="kept.a()", insert="c and\nd")


@pytest.mark.parametrize(
    ("rest", "kept"),
    [
        ("", ""),
        ("else:\n  # Why.\n  one()\n\n  two()\n", "# Why.\none()\n\ntwo()\n"),
        ("elif b:\n  one()\n", "if b:\n  one()\n"),
    ],
)
def test_an_if_that_is_left_empty_goes_and_its_other_branch_stays(rest, kept):
    source = f"if (a and\n    c):\n  # Old.\n  gone()\n{rest}last()\n"
    assert edited(source, remove="gone") == f"{kept}last()\n"
