"""The files that a program writes are compared by what they hold."""

import json
import struct
import subprocess
from pathlib import Path

import pytest

from samebits.diagnosing.rerun import contents
from samebits.diagnosing.rerun.program import Program, Watch

START = "import gzip, h5py, os, pickle, shutil, sqlite3, tarfile, time, numpy as np\n"
NOISE = "np.frombuffer(os.urandom(8), 'int64')"
SAVERS = {
    "w.npy": "np.save('w.npy', {})",
    "w.npz:w.npy": "np.savez_compressed('w.npz', w={})",
    "w.h5:w": "h5py.File('w.h5', 'w').create_dataset('w', data={}, track_times=True).file.close()",
    "w.gz": "with gzip.open('w.gz', 'wb') as f: np.save(f, {})",
    "w.tar:w.npy": "np.save('w.npy', {}); shutil.make_archive('w', 'tar', base_dir='w.npy')"
    "; os.remove('w.npy')",
}


@pytest.mark.parametrize("name", SAVERS)
def test_an_array_counts_and_its_wrapping_does_not(rerun, name):
    later = "time.sleep(1 - time.time() % 1)\n"
    same = json.loads(rerun(START + later + SAVERS[name].format("[1]"), "--json", "-n2").out)
    assert (same["repeats"], same["excused"]) == (True, [])
    assert json.loads(rerun(START + SAVERS[name].format(NOISE), "--json").out)["array"] == name


def test_a_file_counts_wherever_it_is_and_whoever_writes_it(rerun, tmp_path):
    elsewhere = rerun(START + f"np.save('{tmp_path}/w.npy', {NOISE})")
    assert f"{tmp_path}/w.npy has different contents" in elsewhere.out
    native = START + "os.system('od -N8 /dev/urandom > w.txt')"
    assert "first differs at line 1 of w.txt" in rerun(native).out
    for pattern in ("*.txt", "./w.txt", Path("w.txt").absolute()):
        assert rerun(native, f"--ignore={pattern}").code == 0
    Path("link.npy").symlink_to(tmp_path / "linked.npy")
    assert rerun(START + f"np.save('link.npy', {NOISE})").code == 1


def test_an_array_from_the_clock_is_not_excused(rerun):
    result = rerun(START + "np.save('w.npy', time.time())")
    assert result.code == 1
    assert "A clock decides the result, at train.py:2" in result.out


def test_what_another_process_writes_beside_it_does_not_count(rerun):
    with subprocess.Popen(
        "exec >log; while :; do od -N8 /dev/urandom; sleep .01; done", shell=True
    ) as p:
        code = rerun("import time; time.sleep(0.1)").code
        p.kill()
    assert code == 0


def test_a_folder_named_for_the_time_is_replayed_and_nothing_in_it_is_lost(rerun):
    Path("precious").write_text("mine")
    script = """
import os, time
folder = f"runs/{time.time_ns()}"
os.makedirs(folder)
if os.path.exists("precious"):
    os.rename("precious", f"{folder}/backup")
print(folder)
"""
    assert rerun(script).code == 0
    (kept,) = Path("runs").glob("*/backup")
    assert (kept.read_text(), kept.parent.name.isdigit()) == ("mine", True)


def test_a_cache_is_not_taken_for_a_name_with_the_time_in_it(rerun):
    script = """
import os, random, time
random.seed(0)
if not os.path.exists("cache.txt"):
    open("cache.txt", "w").write(str(random.random()))
os.mkdir(f"run-{time.time_ns()}")
print("loss", random.random())
"""
    assert rerun(script).code == 1


def test_a_run_that_is_cut_short_leaves_a_whole_runs_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".scratch").mkdir()
    command = ["sh", "-c", "if [ -e history ]; then : > history; else echo all > history; fi"]
    program = Program(command, tmp_path / ".scratch")
    program.run(Watch())
    program.run(Watch(steps=1))
    assert Path("history").read_text() == "all\n"


def test_the_first_run_is_said_to_have_left_something(rerun):
    script = "import os\nif not os.path.exists('cache'):\n  os.mkdir('cache'); print('fetching')"
    result = rerun(script)
    assert (result.code, "Run 1 created cache" in result.out) == (1, True)


def field(number, data):
    return bytes([number << 3 | 2, len(data)]) + data


def test_a_records_maps_have_no_order_and_its_lists_have(tmp_path):
    def digest(*fields):
        record = b"".join(fields)
        (tmp_path / "r").write_bytes(struct.pack("<QI", len(record), 0) + record + b"crc.")
        return contents.parts(tmp_path / "r", 0, iter([tmp_path / "copy"]))

    entries = [field(1, field(1, key) + field(2, b"value")) for key in (b"a", b"b")]
    items = [field(1, b"a"), field(1, b"b")]
    assert digest(*entries) == digest(*entries[::-1])
    assert digest(*items) != digest(*items[::-1])


@pytest.mark.parametrize("head", [b"PK\3\4", b"\x1f\x8b", b"\x89HDF", b""])
def test_a_damaged_file_is_compared_as_it_is(tmp_path, head):
    (tmp_path / "f").write_bytes(head + b"\xff" * 99 + struct.pack("<Q", 0xDB4775248B80FB57))
    ((member, _, kept),) = contents.parts(tmp_path / "f", 0, iter([tmp_path / "copy"]))
    assert (member, kept) == ("", "copy")


def test_a_checkpoint_is_read_tensor_by_tensor(tmp_path):
    index = Path(__file__).parents[2] / "e2e/stored/2.3.4+det.3/shuffled.index"
    names = [member for member, _, _ in contents.parts(index, 0, iter([]))]
    assert names
    assert all("/.ATTRIBUTES/" in name for name in names)
