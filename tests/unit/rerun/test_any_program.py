"""Programs with no TensorFlow in them."""

import json
import re

import pytest

from tests.support import PROGRAMS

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
import copy, os, pickle, random, time, numpy as np
random.seed(1), np.random.seed(seed=1)
assert pickle.loads(pickle.dumps(np.random.rand))() == np.random.RandomState(1).rand()
assert copy.deepcopy(random.random) is random.random
assert pickle.loads(pickle.dumps(random.Random.gauss)) is random.Random.gauss
assert random.random() == random.Random(1).random()
os.closerange(3, 256)
with open("mine", "w+") as file:
    assert time.time() and not os.path.getsize("mine")
"""
    result = rerun(script)
    assert (result.code, result.out.startswith("The program repeats")) == (0, True)


@pytest.mark.parametrize(
    "program",
    [one for one in PROGRAMS if not re.search("tensorflow|keras", one.read_text())],
    ids=lambda path: path.stem,
)
def test_a_program_as_people_write_it(rerun, program):
    result = rerun(program.read_text(), "--runs=2")
    assert result.code == program.stem.startswith("differs"), result.out


NOISE = "import os, time\nnoise = int.from_bytes(os.urandom(4), 'big') / 7\n"


@pytest.mark.parametrize(
    "line",
    [
        'print(f"loss {noise:.4f} sec 12")',
        'print(f"took {noise:.2f} s, 9/9 [==>...] ETA 12:00:{noise:.0f}")',
        'print(time.time(), os.getpid(), object(), f"{noise:.0f}ms/step")',
        'print(f"I0101 12:00:00.000000 7 train.py:1] loss {noise}")',
        "import uuid; print(sorted(range(20), key=lambda _: uuid.uuid4()))",
        'open(f"model-{noise}.txt", "w")',
        'print(f"loss {noise}", end="\\rdone\\n")',
    ],
)
def test_what_only_looks_like_a_time_is_a_difference_of_unknown_cause(rerun, line):
    result = rerun(NOISE + line)
    assert (result.code, "The cause is unknown" in result.out) == (1, True)
    assert "Fix" not in result.out


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('t = time.time(); sum(range(9**5)); print("loss %.9f" % (time.time() - t))', "a clock"),
        ("import uuid; print(uuid.uuid4(), uuid.uuid4().hex[:6])", "a temporary name"),
        ("import asyncio; print(asyncio.new_event_loop().time())", "a clock"),
        ('print("worker", os.getpid())', "a process id"),
        ("print(object())", "an address"),
        (
            "import tempfile; print(tempfile.TemporaryDirectory(prefix='a').name)",
            "a temporary name",
        ),
    ],
)
def test_a_traced_difference_is_excused_and_listed(rerun, line, reason):
    result = rerun(f"import os, time\nprint('start')\n{line}", "--json")
    (excuse,) = json.loads(result.out)["excused"]
    assert (result.code, excuse["stream"], excuse["number"]) == (0, "stdout", 2)
    assert excuse["reason"].startswith(reason)


def test_a_draw_that_nothing_shows_is_a_difference_unless_it_is_a_librarys(rerun):
    assert rerun("import random\nrandom.random()").code == 1
    assert rerun("import email.generator as g\ng.Generator._make_boundary()").code == 0


def test_a_librarys_draws_that_the_clock_seeds_are_not_excused(rerun):
    script = "import email.generator as g, random, time\nrandom.seed(time.time())\n"
    result = rerun(script + "print(g.Generator._make_boundary())")
    assert (result.code, "whose seed changes between runs, at train.py:2" in result.out) == (
        1,
        True,
    )


def test_threads_that_share_a_generator_are_named_by_their_line(rerun):
    script = """
import concurrent.futures, os, time, numpy as np
np.random.seed(0)
def load(item):
    time.sleep(os.urandom(1)[0] / 20_000)
    return np.random.rand()
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    np.save("rows.npy", list(pool.map(load, range(40))))
"""
    result = rerun(script)
    assert "one generator for several threads, at train.py:6" in result.out
    assert "Use one worker, or a generator for each item" in result.out


def test_the_verdict_comes_at_the_first_difference_and_before_its_cause(rerun, monkeypatch):
    monkeypatch.setattr("samebits.base.progress.say", print)
    lines = rerun(NOISE + "print(noise)", "--runs=9").out.splitlines()
    assert lines[:3] == ["Run 1 of 9 ...", "Run 2 of 9 ...", "The program does not repeat."]
    assert "Trying again with PYTHONHASHSEED set ..." in lines[3:]


def test_a_program_that_fails_shows_its_error_and_never_repeats(rerun):
    result = rerun("raise KeyError('the reason')")
    assert (result.code, result.out) == (3, "")
    assert "failed with exit status 1, in run 1" in result.err
    assert "KeyError: 'the reason'" in result.err


def test_a_program_that_is_not_python(samebits):
    assert samebits("rerun", "echo", "-n", "$(the same)").code == 0
    assert samebits("rerun", "--", "sh", "-c", "echo pid $$; date +%T.%N").code == 0
    result = samebits("rerun", "--", "sh", "-c", "echo one; od -N8 /dev/urandom >&2")
    assert (result.code, "line 1 of stderr" in result.out) == (1, True)
    assert samebits("rerun", "no-such-program").code == 2


def test_the_programs_own_sitecustomize_still_runs(rerun, monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("MINE = True\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert rerun("import sitecustomize\nassert sitecustomize.MINE").code == 0
