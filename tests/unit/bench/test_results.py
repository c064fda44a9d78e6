import json
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from samebits import cli
from samebits.base.errors import ToolError
from samebits.base.project import Project
from samebits.validating.bench import run, storage, tables
from samebits.validating.bench.model import Results, Spread, Timing
from samebits.validating.matrix.subject import Subject

WHEEL = {"filename": "a.whl", "version": "2.3", "patches": {}}
WHEEL |= dict.fromkeys(["sha256", "stock_sha256"], "0" * 64)


def timing(shape, headline, **speedups):
    one = Spread.of([1, 1, 1])
    ratios = {f"stock-{name}": Spread.of([ratio] * 3) for name, ratio in speedups.items()}
    return Timing(shape=shape, headline=headline, seconds=one, speedups=ratios, over_floor=one)


def results(*timings):
    host = {"started": "2026-01-02T03:04:05Z", "cpu": "<b>&", "threads": 2, "rounds": 3}
    return Results(format=1, wheel=WHEEL, timings=timings, is_complete=True, **host)


def test_a_spread_is_the_median_and_the_quartiles():
    assert Spread.of([5, 1, 4, 2, 100]) == Spread(median=4, low=2, high=5)


def test_the_headline_is_a_geometric_mean_and_the_margin_covers_both_switches():
    found = results(
        timing("A/a", True, on=2, off=3),
        timing("A/b", True, on=8, off=9),
        timing("B/a", False, on=100, off=0.5),
        timing("B/b", True, off=7),
    )
    assert found.headline == pytest.approx({"shapes": 2, "speedup": 4, "over_floor": 1})
    assert list(tables.summary(found))[1] == "The lowest speedup over stock is 0.50, at B/a."
    ((_, rows),) = tables.tables(found)
    assert rows[-1][2:4] == ["unsupported", "7.00 (7.00 to 7.00)"]


def test_the_chart_keeps_text_as_text_and_dots_on_the_page(tmp_path):
    found = results(timing("A/a", True, on=1, off=1000), timing("A/b", False, on=0.001))
    stored, chart = storage.write(Project.own(), found, tmp_path)
    assert json.loads(stored.read_text())["format"] == 1
    svg = ElementTree.parse(chart).getroot()
    assert "2 threads of <b>&." in "".join(svg.itertext())
    assert [float(dot.get("cx")) for dot in svg.findall(".//{*}circle")] == [440, 776, 384]

    assert storage.write(Project.own(), results(), tmp_path) == [stored]
    assert not chart.exists()


def test_a_part_that_fails_keeps_the_results_before_it(tmp_path, project, monkeypatch, capsys):
    def measure(*_):
        yield "timings", timing("A/a", False, on=2)
        raise ToolError("A/b failed.")

    wheel = tmp_path / "a.whl"
    wheel.touch()
    monkeypatch.setattr(Subject, "of", lambda *_: SimpleNamespace(identity=WHEEL, path=wheel))
    monkeypatch.setattr("samebits.cli.bench.choose", lambda *_: [])
    monkeypatch.setattr(run, "_measure", measure)
    assert cli.run(["bench", "--wheel", str(wheel)], project) == ToolError.exit_code
    stored = json.loads((tmp_path / "a.bench.json").read_text())
    assert ([own["shape"] for own in stored["timings"]], stored["is_complete"]) == (["A/a"], False)
    printed = capsys.readouterr()
    assert "not complete" in printed.out
    assert "A/b failed." in printed.err
