import json
import os
import threading

import pytest

from samebits.base.toolchain.lock import read_lock

OLD = "stock/2.1.4-0123456789ab"
DOWNLOADS = {OLD, "stock/2.10.1-0123456789ab", "dependencies/2.1-0123456789ab"}
BUILT = {"trees/2.1.4-0123456789ab", "bazel/2.10.1-0123456789ab", "simulator/0123456789ab"}
OUTDATED = {"toolchains/python-3.8-0123456789ab", "stock/.2.8.4-0.1234.partial"}


@pytest.fixture
def filled(project, cache):
    """Returns what is left."""
    cache.log("first")
    current = f"toolchains/{read_lock(project, 'python-3.8').key}"
    for name in {*DOWNLOADS, *BUILT, *OUTDATED, current}:
        (cache.root / name / "inner").mkdir(parents=True)
        (cache.root / name / "inner/file").write_bytes(b"x" * 100_000)
        (cache.root / name / "inner").chmod(0o500)
    os.utime(cache.root / OLD, (0, 0))

    def left():
        found = {str(path.relative_to(cache.root)) for path in cache.root.glob("*/*")}
        return {name for name in found if not name.startswith("locks/")}

    return left


def test_list_gives_sizes_by_line(samebits, filled):
    entries = json.loads(samebits("cache", "list", "--json").out)["entries"]
    assert {f"{entry['kind']}/{entry['name']}" for entry in entries} == filled()
    assert all(entry["bytes"] >= 100_000 for entry in entries)
    assert "TensorFlow 2.10 " in samebits("cache", "list").out


@pytest.mark.parametrize(
    ("options", "gone"),
    [
        ([], BUILT | OUTDATED),
        (["--dry-run", "--all"], set()),
        (
            ["--tf", "2.1"],
            {name for name in DOWNLOADS | BUILT if "/2.1." in name or "/2.1-" in name},
        ),
        (["--unused", "30"], {OLD}),
        (["--unused", "30", "--tf", "2.10"], set()),
    ],
)
def test_prune_takes_what_was_asked_and_no_more(samebits, filled, options, gone):
    before = filled()
    assert samebits("cache", "prune", *options).code == 0
    assert filled() == before - gone


def test_prune_follows_no_link(samebits, filled, cache, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/file").touch()
    for link in ("trees/link", f"{OLD}/link"):
        (cache.root / link).symlink_to(tmp_path / "mine")
    samebits("cache", "prune", "--all")
    assert filled() == set()
    assert (tmp_path / "mine/file").exists()


def test_a_folder_that_is_not_only_a_cache_is_not_pruned(samebits, filled, cache):
    (cache.root / "thesis").mkdir()
    before = filled()
    assert samebits("cache", "prune", "--all").code == 2
    assert filled() == before


def test_a_folder_of_the_users_that_has_one_of_our_names_is_not_pruned(samebits, cache):
    (cache.root / "logs").mkdir(parents=True)
    (cache.root / "logs/train.log").touch()
    for _ in range(2):
        assert "also holds logs" in samebits("cache", "prune").err
    assert (cache.root / "logs/train.log").exists()


def test_prune_waits_for_a_running_command(samebits, filled, cache):
    pruning = threading.Thread(target=samebits, args=("cache", "prune", "--all"))
    before = filled()
    with cache.in_use():
        pruning.start()
        pruning.join(0.5)
        assert filled() == before
    pruning.join()
    assert filled() == set()
