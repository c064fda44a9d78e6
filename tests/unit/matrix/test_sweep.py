import re
from types import SimpleNamespace

from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.building.pipeline.target import Target
from samebits.validating.matrix.kit import sweep


def tiles(project):
    text = (project.libraries / "kernel-primitives/tuning.h").read_text()
    return [int(number) for number in re.findall(r"constexpr int \w+ = (\d+)", text)]


def test_each_build_has_every_tile_size_changed_in_a_copy(tmp_path, monkeypatch):
    monkeypatch.setattr(Target, "build", lambda own, _: SimpleNamespace(wheel=tiles(own.project)))
    before = tiles(Project.own())
    built = dict(sweep.builds(Target(Project.own(), Cache(tmp_path), "2.3"), tmp_path))
    assert built == {"halved": [n // 2 for n in before], "doubled": [2 * n for n in before]}
    assert tiles(Project.own()) == before != []


def test_nobody_is_told_to_lock_the_copy(tmp_path, monkeypatch, capsys):
    def build(own, _):
        return SimpleNamespace(wheel=own.route(needs_wheel=False).version)

    monkeypatch.setattr(Target, "build", build)
    built = dict(sweep.builds(Target(Project.own(), Cache(tmp_path), "2.3"), tmp_path))
    assert "edited" in built["halved"]
    assert "patches lock" not in capsys.readouterr().err
