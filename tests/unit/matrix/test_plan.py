import pytest

from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.model.cases import catalog
from samebits.model.patchset.series import patches_for
from samebits.model.release.table import resolve
from samebits.validating.matrix.plan import Abilities, Selection, plan, shard_of

COUNTS = {"cpu": 1, "simulated-gpu": 2, "gpu": 1}
PROJECT = Project.own()
RELEASE = resolve(PROJECT, "2.3")
CASES = catalog.of_patches(patches_for(PROJECT, RELEASE), RELEASE)
CASES += catalog.of_models(PROJECT, RELEASE)
FIELDS = {
    "rerun": [set()],
    "process": [{"process"}],
    "threads": [{"threads"}],
    "isa": [{"isa"}],
    "mode": [{"mode"}],
    "onednn": [{"onednn"}, {"process"}],
    "xla": [{"process"}],
    "device": [{"device"}, {"ordinal"}],
    "seed": [{"seed"}],
    "load": [{"loaded"}],
}


@pytest.mark.parametrize("full", [False, True])
def test_a_cell_varies_only_the_axis_that_it_names(full):
    cells = plan(CASES, COUNTS, Selection(full), Abilities(["sse2", "avx2"], onednn=True, xla=True))
    assert len({cell.id for cell in cells}) == len(cells)
    assert {cell.axis for cell in cells} == {"oracle", *FIELDS}
    for cell in cells:
        if cell.against:
            own, other = vars(cell.setting), vars(cell.against)
            assert {k for k in own if own[k] != other[k]} - {"reruns"} in FIELDS[cell.axis], cell.id


@pytest.mark.parametrize("full", [False, True])
def test_every_run_of_a_call_is_tied_to_its_oracle(full):
    cells = plan(CASES[:1], COUNTS, Selection(full))
    tied = {cell.setting for cell in cells if cell.axis == "oracle"}
    for _ in range(4):
        tied |= {cell.setting for cell in cells if cell.against in tied}
    assert tied == {cell.setting for cell in cells}
    assert {setting.threads for setting in tied} == {1, 2, 8}
    assert {setting.mode for setting in tied} == {"eager", "function", "session"}


def test_the_full_matrix_holds_the_default_one():
    default, full = ({cell.id for cell in plan(CASES, COUNTS, Selection(f))} for f in (False, True))
    assert default < full


def test_exemptions_and_absent_devices_have_no_cells():
    cells = plan(CASES, COUNTS | {"gpu": 0}, Selection())
    assert {cell.setting.device for cell in cells} == {"cpu", "simulated-gpu"}
    half = [cell for cell in cells if cell.id.startswith("ResizeBilinearGrad,float16")]
    assert {cell.setting.device for cell in half} == {"cpu"}
    model = {cell.axis for cell in cells if cell.case.id == "u-net"}
    assert model == {"oracle", "rerun", "process", "device", "seed"}


def test_shards_split_the_plan_and_keep_cases_whole():
    cells = plan(CASES, COUNTS, Selection())
    shards = [shard_of(cells, number, 7) for number in range(1, 8)]
    assert sorted(cell.id for shard in shards for cell in shard) == sorted(c.id for c in cells)
    assert sum(len({cell.case for cell in shard}) for shard in shards) == len(CASES)
    with pytest.raises(InputError, match="only"):
        shard_of(cells, 1, len(CASES) + 1)


def test_a_cells_name_selects_that_cell_alone():
    for cell in plan(CASES[1:2], COUNTS, Selection()):
        assert plan(CASES[1:2], COUNTS, Selection(cells=[cell.id])) == [cell]


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        (Selection(groups=["resize-nearest"]), "Did you mean 'resize-nearest-grad'"),
        (Selection(groups=["image-gather"]), "no cases for 'image-gather'"),
        (Selection(cells=["u-net/*", "typo"]), "No cell matches 'typo'"),
        (Selection(devices=["gpu"]), "no cell to run"),
    ],
)
def test_a_selection_of_nothing_is_refused(selection, message):
    with pytest.raises(InputError, match=message):
        plan(CASES, COUNTS | {"gpu": 0}, selection)
