"""--record, --against and --vary, on programs with no TensorFlow in them."""

import json
import os
import zipfile
from pathlib import Path

import pytest

SCRIPT = """
import os, time, numpy as np
started, generator = time.time(), np.random.RandomState(int(os.environ.get("SEED", 1)))
np.save("w.npy", [generator.rand(), float(os.environ.get("WEIGHT", 0.123456))])
print("pid", os.getpid(), os.environ.get("BESIDE"))
print("secret", os.environ.get("LOSS"), time.time() - started)
"""
HEADER = json.dumps({"format": 1, "steps": None, "settings": {}, "members": {"pieces": "0" * 64}})


@pytest.fixture
def record(rerun, tmp_path):
    assert rerun(SCRIPT, "--record", tmp_path / "run.record").code == 0
    (tmp_path / "elsewhere").mkdir()
    os.chdir(tmp_path / "elsewhere")
    return tmp_path / "run.record"


def test_a_record_matches_in_another_folder_and_holds_no_data(rerun, record, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setenv("TF_TOKEN", "a password")
    result = rerun(SCRIPT, "--against", record, "--json")
    assert (result.code, json.loads(result.out)["settings"]) == (
        0,
        {"OMP_NUM_THREADS": [None, "3"]},
    )
    with zipfile.ZipFile(record) as archive:
        whole = b"".join(map(archive.read, archive.namelist()))
    assert (b"secret" in whole, b"0.123456" in whole) == (False, False)


@pytest.mark.parametrize(
    ("variable", "said"),
    [
        ("WEIGHT", "w.npy has different"),
        ("LOSS", "line 2 of stdout"),
        ("SEED", "at train.py:4"),
        ("BESIDE", "line 1 of stdout"),
    ],
)
def test_what_differs_from_a_record_is_named(rerun, record, monkeypatch, variable, said):
    monkeypatch.setenv(variable, "2")
    result = rerun(SCRIPT, "--against", record)
    assert (result.code, said in result.out) == (1, True)


def test_a_run_that_does_not_repeat_or_lacks_a_file_never_matches(rerun, record):
    assert rerun(SCRIPT.replace("np.save", "(lambda *_: 0)"), "--against", record).code == 1
    noisy = "import os; print(os.urandom(4).hex())"
    assert (rerun(noisy, "--record=r").code, rerun(noisy, "--against=r").code) == (1, 1)


def test_the_first_format_still_opens(rerun):
    stored = Path(__file__).with_name("format-1.record")
    assert rerun(SCRIPT, "--against", stored).code == 0


@pytest.mark.parametrize(
    ("members", "said"),
    [
        ({}, "is not a record"),
        ({"record.json": '{"format": 2}'}, "this samebits reads format 1"),
        ({"record.json": HEADER}, "damaged"),
        ({"record.json": HEADER, "pieces": "[]\n"}, "damaged"),
    ],
)
def test_a_bad_record_is_refused_before_anything_runs(rerun, members, said):
    with zipfile.ZipFile("bad", "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    result = rerun("open('ran', 'w')", "--against=bad")
    assert (result.code, said in result.err, Path("ran").exists()) == (2, True, False)


@pytest.mark.parametrize(
    "options",
    [
        ["--vary=thread"],
        ["--against=a", "--steps=1"],
        ["--record=train.py/a"],
        ["--record=train.py"],
    ],
)
def test_bad_usage(rerun, options):
    assert rerun("", *options).code == 2


def test_a_variation_is_named_unless_the_user_has_pinned_it(rerun, monkeypatch):
    script = "import os\nprint(os.environ.get('OMP_NUM_THREADS') == '1')"
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    result = rerun(script, "--vary", "isa, Threads")
    assert (result.code, "repeats here, but not with 1 thread" in result.out) == (1, True)
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    result = rerun(script, "--vary=threads")
    assert (result.code, "Held fixed   OMP_NUM_THREADS" in result.out) == (0, True)
