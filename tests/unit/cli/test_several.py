"""`wheel`, `matrix` and `publish` with several versions."""

import errno
import json
from pathlib import Path

import pytest

from samebits.base.errors import ToolError
from samebits.building.pipeline.delivery import Built
from samebits.building.pipeline.target import Target
from samebits.model.release import wanted


@pytest.fixture
def builds(monkeypatch):
    """2.15's fails, and 2.16's fills the disk."""
    asked = []

    def build(target, out=None):
        asked.append(target.tf)
        if target.tf == "2.15":
            raise ToolError("Bazel failed.", "Read its log.")
        if target.tf == "2.16":
            raise OSError(errno.ENOSPC, "No space left on device")
        return Built(Path(f"tensorflow-{target.tf}.0-cp38-cp38-linux_x86_64.whl"), "0" * 64, None)

    monkeypatch.setattr(Target, "build", build)
    return asked


@pytest.mark.parametrize(
    ("text", "versions"),
    [
        (" 2.3,2.15.x  Latest nightly, 2.3", ["2.3", "2.15.x", "Latest", "nightly"]),
        ("tensorflow == 2.3 tf 2.4", ["tensorflow == 2.3", "tf 2.4"]),
        ("tf-nightly 2.2.0.dev1", ["tf-nightly 2.2.0.dev1"]),
    ],
)
def test_a_list_as_people_write_it(text, versions):
    assert wanted.split(text) == versions


@pytest.mark.parametrize("words", [["2.3 2.15 2.4"], ["2.3", "2.15", "2.4"]])
def test_it_goes_on_past_a_failure_and_ends_with_a_table(samebits, builds, words):
    result = samebits("wheel", *words)
    assert (result.code, builds) == (3, ["2.3", "2.15", "2.4"])
    rows = [line.split()[:3] for line in result.out.splitlines()[-3:]]
    assert [row[:2] for row in rows] == [["2.3", "ok"], ["2.15", "FAILED"], ["2.4", "ok"]]
    assert "Read its log." in result.err


def test_the_json_is_one_document(samebits, builds):
    good, bad = json.loads(samebits("wheel", "2.3 2.15", "--json").out)["versions"]
    assert (good["exit_code"], good["result"]["version"]) == (0, "2.3.0")
    assert bad == {"tf": "2.15", "exit_code": 3, "summary": "Bazel failed.", "result": None}


@pytest.mark.parametrize("command", [["matrix"], ["publish", "--index", "index"]])
def test_the_other_commands_take_several_too(samebits, builds, command):
    result = samebits(*command, "2.16 2.15")
    assert (builds, result.out.count("FAILED"), result.code) == (["2.16", "2.15"], 2, 3)


@pytest.mark.parametrize("arguments", [["2.3 2.x5"], ["2.3 1.2"], ["2.3 2.4", "--src", "."]])
def test_a_mistake_is_refused_before_any_build(samebits, builds, arguments):
    assert (samebits("wheel", *arguments).code, builds) == (2, [])
