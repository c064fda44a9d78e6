"""Programs with no TensorFlow in them."""

import json
import sys
from pathlib import Path

import pytest


@pytest.fixture
def rerun(samebits, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)

    def run(script, *options):
        Path("train.py").write_text(script)
        return samebits("rerun", *options, "--", sys.executable, "train.py")

    return run


IN_A_WORKER = """
import multiprocessing, random
def draw(_):
    return random.random()
random.seed(1)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map(draw, [0]))
"""


@pytest.mark.parametrize(
    ("script", "source"),
    [
        ("from random import random\nprint(random())", "Python's random, at train.py:2: print("),
        ("import random\nprint(random.Random().random())", "Python's random, at train.py:2"),
        ("import numpy as np\nprint(np.random.rand())", "NumPy, at train.py:2"),
        ("import numpy as np\nprint(np.random.default_rng().random())", "NumPy, at train.py:2"),
        ("import numpy as np\nprint(np.random.RandomState().rand())", "NumPy, at train.py:2"),
        (
            "import copy, numpy as np, random\ncopy.deepcopy(np.random.RandomState(0))\n"
            "print(random.random())",
            "Python's random, at train.py:3",
        ),
        ("print({f'name {n}' for n in range(20)})", "hash randomisation"),
        (IN_A_WORKER, "Python's random, in a worker process, at train.py:4"),
        (
            "import random, time\nrandom.seed(time.time())\nprint(random.random())",
            "Python's random, whose seed changes between runs, at train.py:2",
        ),
    ],
)
def test_the_first_differing_line_and_its_one_source(rerun, script, source):
    result = rerun(script, "--runs=2")
    assert result.code == 1
    assert "first differs at line 1 of stdout" in result.out
    (found,) = (line for line in result.out.splitlines() if line.startswith("Unseeded"))
    assert source in found


def test_seeded_draws_are_what_they_would_be_unwatched(rerun):
    script = """
import pickle, random, numpy as np
random.seed(1), np.random.seed(seed=1)
assert pickle.loads(pickle.dumps(np.random.rand))() == np.random.RandomState(1).rand()
assert random.random() == random.Random(1).random()
"""
    result = rerun(script)
    assert (result.code, result.out.startswith("The program repeats")) == (0, True)


def test_times_and_progress_bars_are_no_difference(rerun):
    script = r"""
import datetime, os, sys, time
t = int.from_bytes(os.urandom(2), "big") / 7
print(datetime.datetime.now(), "INFO", time.time(), object(), f"took {t:.2f}, time: {t}")
print(f"9/9 - {t:.0f}s - {t:.0f}ms/step - loss: 0.5, {t:.1f} images/sec")
for n in range(int(t) % 5):
    print(f"{n}/9 [==>.......] - ETA: 1s - loss: {t}")
    print(f"\r {n}%|#  | {n}/9 [00:01<00:09]", end="", file=sys.stderr)
"""
    assert rerun(script).code == 0
    result = rerun(script + 'print(f"{t:.0f}s - loss: {t}")', "--json")
    assert json.loads(result.out)["output"]["lines"][0].count("loss") == 1


def test_a_program_that_fails_shows_its_error_and_never_repeats(rerun):
    result = rerun("raise KeyError('the reason')")
    assert (result.code, result.out) == (3, "")
    assert "failed with exit status 1, in run 1" in result.err
    assert "KeyError: 'the reason'" in result.err


def test_a_program_that_is_not_python(samebits):
    assert samebits("rerun", "echo", "-n", "$(the same)").code == 0
    result = samebits("rerun", "--", "sh", "-c", "echo one; echo pid $$ >&2")
    assert (result.code, "line 1 of stderr" in result.out) == (1, True)
    assert samebits("rerun", "no-such-program").code == 2


def test_the_programs_own_sitecustomize_still_runs(rerun, monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("MINE = True\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert rerun("import sitecustomize\nassert sitecustomize.MINE").code == 0
