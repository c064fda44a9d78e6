import importlib.util
import pickle
import sys

import pytest


class Delegating:
    """As monitoring agents' finders do, it asks every other finder."""

    def find_spec(self, *arguments):
        others = (finder.find_spec(*arguments) for finder in sys.meta_path if finder is not self)
        return next(filter(None, others), None)


@pytest.mark.parametrize("place", [0, 1])
def test_it_acts_on_the_finished_module_and_leaves_no_trace(modules, place):
    seen = []
    finder = modules.load("runtime.imports").AfterImport("theirs".__eq__, seen.append)
    modules.write("theirs", "VALUE = 1")
    sys.meta_path.insert(0, finder)
    sys.meta_path.insert(place, Delegating())
    assert importlib.util.find_spec("theirs").loader.get_source("theirs") == "VALUE = 1"
    assert seen == []
    theirs = modules.load("theirs")
    assert (seen, theirs.VALUE) == ([theirs], 1)
    assert pickle.loads(pickle.dumps(theirs.__spec__)).loader == theirs.__loader__
