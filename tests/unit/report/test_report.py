"""The format-1 files are reports as earlier releases wrote them. They must always open."""

import json
import re
import shlex
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import pytest
from rich.console import Console

from samebits.model.cases.declaration import Axis
from samebits.validating.report import junit, messages, page, storage, terminal
from samebits.validating.report.grid import Grid
from samebits.validating.report.model import Report

STORED = Path(__file__).with_name("format-1.json")
SHARD = STORED.with_name("format-1-shard.json")
HOSTILE = "<script>alert(1)</script> & \x00\x1b[31m [bold]"


@pytest.fixture
def stored():
    return json.loads(STORED.read_text())


def failing(stored):
    stored["cells"][1]["patched"] |= {"status": "crashed", "message": HOSTILE}
    return stored


def unproven(stored):
    for cell in stored["cells"]:
        cell["control_failed"] = False
    return stored


def split(stored):
    """One case to a shard."""
    total = len(stored["cases"])
    for number, case in enumerate(stored["cases"], 1):
        cells = [cell for cell in stored["cells"] if cell["case"] == case["id"]]
        scope = stored["scope"] | {"shard": [number, total]}
        yield stored | {"scope": scope, "cases": [case], "cells": cells}


def write(shards):
    paths = [Path(f"{number}.json") for number in range(len(shards))]
    for path, shard in zip(paths, shards, strict=True):
        path.write_text(json.dumps(shard))
    return paths


def test_format_1_opens_whole(stored):
    assert json.loads(storage.to_json(storage.read(STORED))) == stored


def test_a_stored_shard_opens_whole_and_merges(samebits):
    stored = json.loads(SHARD.read_text())
    assert samebits("report", "merge", SHARD, "--out", "merged").code == 0
    merged = json.loads(next(Path("merged").glob("*.json")).read_text())
    # It was written before hosts recorded the state of oneDNN.
    stored["hosts"][0].setdefault("onednn", "off")
    assert merged == stored | {"scope": stored["scope"] | {"shard": None}}


def test_a_verdict_comes_from_the_cells_and_not_from_the_file(stored):
    assert stored["verdict"] == "passed"
    assert Report(**unproven(stored)).verdict == "unproven"
    assert Report(**failing(stored)).verdict == "failed"
    assert Report(**stored | {"cases": [], "cells": []}).verdict == "unproven"


def test_a_patch_that_only_adds_an_api_needs_no_control(stored):
    for case in unproven(stored)["cases"]:
        case["needs_control"] = False
    assert Report(**stored).verdict == "passed"


def test_only_an_unfiltered_report_with_every_cell_is_complete(stored):
    assert not Report(**stored).complete
    stored["scope"]["filters"] = []
    assert Report(**stored).complete
    assert not Report(**stored | {"cells": stored["cells"][1:]}).complete


def test_junit_fails_a_failed_cell_and_an_unproven_patch(stored):
    assert ElementTree.fromstring(junit.render(Report(**stored))).get("failures") == "0"
    report = Report(**unproven(failing(stored)))
    root = ElementTree.fromstring(junit.render(report))
    failed = [test.get("name") for test in root.iter("testcase") if len(test)]
    assert sorted(failed) == sorted([report.cells[1].id, *["control"] * len(report.verdicts)])
    assert root.get("tests") == str(len(report.cells) + len(report.verdicts))


def test_the_page_stands_alone_and_keeps_text_as_text(project, stored):
    html = page.render(project, Report(**failing(stored)))
    assert "&lt;script&gt;" in html
    assert not re.search(r"<script|src=|url\(|@import|href=\"(?!data:|#)", html)
    assert "<rect" in html
    assert stored["wheel"]["sha256"] in html
    assert "change with the thread count" in html


def first_screen(project, stored):
    html = page.render(project, Report(**stored)).partition("</style>")[2].partition("<nav>")[0]
    return " ".join(re.sub("<.*?>", "", html.replace("<li>", " ")).split()), re.findall(
        r'"badge (\w+)', html
    )


def test_only_a_complete_run_is_headed_passed(project, stored):
    shard = json.loads(SHARD.read_text())
    text, badges = first_screen(project, shard)
    assert badges == ["partial"]
    assert "Only part of the matrix ran: --patch bincount --device cpu --shard 1/1." in text
    assert "simulated GPU: not used in this run real GPU: absent" in text
    assert "badge passed" not in page.render(project, Report(**shard))
    assert first_screen(project, failing(shard))[1] == ["failed"]

    stored["scope"]["filters"] = []
    assert first_screen(project, stored)[1] == ["passed"]
    text, badges = first_screen(project, unproven(stored))
    assert badges == ["unproven"]
    assert re.search("Proven Nothing.*Unproven: .*the unpatched wheel failed no test", text)


def test_the_first_screen_says_what_was_not_tested(project, stored):
    assert "Nothing ran under XLA" in first_screen(project, stored)[0]
    refused, compiled = stored["cells"][:2]
    refused |= {"axis": "xla", "patched": {"status": "ok"}}
    compiled |= {"axis": "xla"}
    text, total = first_screen(project, stored)[0], len(stored["cells"])
    assert f"{total - 1} of {total} comparisons" in text
    assert re.search("Not proven.*Nothing ran on a real GPU.*cuDNN.*compile 1 of its 2", text)


def on_every_axis(stored):
    cells = stored["cells"]
    return stored | {"cells": [cell | {"axis": axis} for cell in cells for axis in get_args(Axis)]}


def test_every_link_has_a_target_and_every_axis_a_legend(project, stored):
    html = page.render(project, Report(**on_every_axis(failing(stored))))
    targets = set(re.findall(r'href="#(.*?)"', html))
    assert {"failures", "legend"} < targets <= set(re.findall(r'id="(.*?)"', html))
    assert set(get_args(Axis)) < set(re.findall("<dt>(.*?)</dt>", html))


def test_the_table_leaves_out_unused_axes_and_fits_100_columns(stored):
    def lines(stored):
        console = Console(width=200)
        with console.capture() as captured:
            console.print(terminal.table(Grid.of_report(Report(**stored))))
        return captured.get().splitlines()

    assert "xla" not in "".join(lines(stored))
    for one in stored["cases"] + stored["cells"]:
        one["group"] = "a-private-patch-with-a-very-long-name"
    widest = lines(on_every_axis(failing(stored)))
    assert widest[1].split() == [*get_args(Axis), "stock"]
    assert max(map(len, widest)) <= 100


def test_a_gpu_is_always_called_simulated_or_real(samebits, stored):
    out = samebits("report", "merge", *write(list(split(stored)))).out
    for text in (out, *(path.read_text() for path in Path().glob("*.report.*ml"))):
        assert "simulated GPU" in text
        assert not re.search(r"(?i)(?<!simulated[ -])(?<!real )\bGPU\b", text)


def test_the_rerun_command_survives_a_shell(stored):
    report = Report(**stored)
    command = messages.rerun_command(report, report.cells[0], "my $(dist)/a.whl")
    assert shlex.split(command)[3:] == ["my $(dist)/a.whl", "--cell", report.cells[0].id]


@pytest.mark.parametrize(("spoil", "code"), [(dict, 0), (failing, 1), (unproven, 1)])
def test_shards_merge_in_any_order_into_the_whole(samebits, stored, spoil, code):
    whole = Report(**spoil(stored))
    assert samebits("report", "merge", *write(list(split(stored)))[::-1]).code == code
    merged = storage.read(next(Path().glob("*.report.json")))
    assert merged.model_copy(update={"hosts": whole.hosts}) == whole
    assert len(merged.hosts) == len(whole.cases)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda shards: shards.pop(), "is missing"),
        (lambda shards: shards.append(shards[0]), "are both shard 1/"),
        (lambda shards: shards[1]["cells"].pop(), "do not hold all"),
        (lambda shards: shards[1]["scope"].update(shard=None), "not the report of a shard"),
        (lambda shards: shards[1]["scope"].update(full=True), "different matrices"),
        (lambda shards: shards[1]["wheel"].update(sha256="0" * 64), "different wheels"),
        (lambda shards: shards[1].update(format=2), "this samebits reads format 1"),
        (lambda shards: shards[1]["cells"][0].update(case="other"), "has no case"),
        (lambda shards: shards[0]["wheel"].update(filename="../a.whl"), "wheel.filename"),
        (lambda shards: shards.append([]), ".json"),
    ],
)
def test_shards_that_do_not_fit_are_refused(samebits, stored, spoil, message):
    shards = json.loads(json.dumps(list(split(stored))))
    spoil(shards)
    result = samebits("report", "merge", *write(shards))
    assert result.code == 2
    assert message in result.err
    assert list(Path().glob("*.report.*")) == []
