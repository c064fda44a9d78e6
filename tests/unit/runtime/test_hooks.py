import inspect
import sys
import traceback

import pytest

THEIRS = """
    import functools

    def decorated(function):
        return functools.wraps(function)(lambda *given, **named: function(*given, **named))

    @decorated
    def describe(a, b=2, *rest, key=3, **more):
        '''Says what it was given.'''
        if a == "fail":
            raise KeyError(a)
        return [a, b, rest, key, more]

    class Base:
        def __init__(self, size):
            self.size = size

    class Box(Base):
        def __init__(self, size):
            super().__init__(size)

        @property
        def label(self):
            return [self.size]

    from os.path import join
"""
OURS = """
    def swap(a, b):
        return b, a

    def double(value):
        return value * 2

    def answer(a):
        return "ours" if a == "ask" else None
"""


@pytest.fixture
def theirs(modules):
    modules.write("runtime.ours", OURS)
    return modules.load("theirs", THEIRS)


@pytest.fixture
def prepare(modules, theirs):
    hooks = modules.load("runtime.hooks")
    return lambda *rows: hooks.prepare([hooks.Hook("theirs", *row) for row in rows])


def test_hooks_change_arguments_and_results_under_every_name(theirs, prepare):
    alias, inner = theirs.describe, theirs.describe.__wrapped__
    prepare(
        ("describe", "ours.double", ("result",), "after", ("result",)),
        ("describe", "ours.answer", ("a",), "instead"),
        ("describe", "ours.swap", ("a", "b"), "before", ("a", "b")),
    )()
    assert alias(1) == inner(a=1) == [2, 1, (), 3, {}] * 2
    assert alias(1, 5, 6, key=7, other=8) == [5, 1, (6,), 7, {"other": 8}] * 2
    assert alias("ask") == "ours"


def test_a_method_that_calls_super_and_a_property(theirs, prepare):
    prepare(
        ("Box.__init__", "ours.double", ("size",), "before", ("size",)),
        ("Box.label", "ours.double", ("self.size",), "after", ("result",)),
    )()
    assert (theirs.Box(3).size, theirs.Box(size=3).label, theirs.Base(3).size) == (6, 12, 3)


def test_a_hooked_function_looks_as_it_did_and_fails_in_its_own_file(theirs, prepare):
    def looks():
        inner = theirs.describe.__wrapped__
        return inspect.getfullargspec(inner), inspect.getsource(inner), inner.__doc__

    before = looks()
    prepare(("describe", "ours.answer", ("a",), "instead"))()
    assert looks() == before
    with pytest.raises(KeyError) as raised:
        theirs.describe("fail")
    frames = traceback.extract_tb(raised.tb)
    assert {frame.filename for frame in frames} == {__file__, theirs.__file__}
    assert "raise KeyError" in "".join(frames.format())
    with pytest.raises(TypeError, match=r"describe\(\) missing 1 required positional argument"):
        theirs.describe()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("gone", "ours.double"), "no theirs.gone$"),
        (("Box.gone", "ours.double"), "no theirs.Box.gone$"),
        (("join", "ours.double"), "no theirs.join of its own"),
        (("Box", "ours.double"), "no theirs.Box of its own"),
        (("describe", "ours.double", ("c.size",)), "that takes c.size"),
        (("describe", "ours.double", ("result",)), "that takes result"),
        (("describe", "ours.double", ("a",), "before", ("c",)), "that takes c"),
    ],
)
def test_a_missing_target_is_an_error_and_nothing_is_hooked(theirs, prepare, row, message):
    with pytest.raises(sys.modules["runtime.hooks"].MissingTargetError, match=message):
        prepare(("describe", "ours.answer", ("a",), "instead"), row)()
    assert theirs.describe("ask")[0] == "ask"
