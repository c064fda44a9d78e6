import errno
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from samebits.base import files


def write(text):
    return lambda folder: (folder / "file").write_text(text)


def test_an_entry_is_filled_once(cache):
    cache.entry("kind", "name", write("first"))
    assert (cache.entry("kind", "name", write("second")) / "file").read_text() == "first"


def test_a_damaged_entry_is_filled_again(cache):
    cache.entry("kind", "name", write("first"))
    entry = cache.entry("kind", "name", write("second"), intact=lambda _: False)
    assert (entry / "file").read_text() == "second"


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "full"), KeyboardInterrupt()])
def test_a_failed_fill_leaves_nothing(cache, failure):
    def fill(folder):
        write("half")(folder)
        raise failure

    with pytest.raises(type(failure)):
        cache.entry("kind", "name", fill)
    assert list((cache.root / "kind").iterdir()) == []


def test_what_a_killed_process_left_is_swept_and_never_used(cache):
    script = (
        "import os; from samebits.base.cache import Cache\n"
        "Cache.of_user().entry('kind', 'name', lambda _: os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert len(list((cache.root / "kind").iterdir())) == 1

    entry = cache.entry("kind", "name", write("whole"))
    assert (entry / "file").read_text() == "whole"
    assert list((cache.root / "kind").iterdir()) == [entry]


def test_callers_at_once_share_one_fill(cache):
    fills = []

    def fill(folder):
        fills.append(folder)
        time.sleep(0.1)
        write("whole")(folder)

    def read(_):
        return (cache.entry("kind", "name", fill) / "file").read_text()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(read, range(3))) == ["whole"] * 3
    assert len(fills) == 1


def test_a_failed_write_keeps_the_old_file(tmp_path):
    target = tmp_path / "a.whl"
    target.write_text("old")

    def write_half():
        with files.staged(target) as staging:
            staging.write_text("half")
            assert list(tmp_path.glob("*.whl")) == [target]
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_scratch_folders_in_use_at_once_are_apart_and_start_empty(cache):
    (cache.path("scratch", "name-0") / "left by a killed process").mkdir(parents=True)
    with cache.scratch("name") as first, cache.scratch("name") as second:
        assert first != second
        assert [*first.iterdir(), *second.iterdir()] == []
    assert list((cache.root / "scratch").iterdir()) == []
