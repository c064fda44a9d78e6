"""What gets in. A refusal leaves no trace in the index."""

import os
import shutil

import pytest

from samebits.base.errors import VerdictError
from samebits.shipping.index import admission, changes
from samebits.shipping.index.folder import Folder
from samebits.validating.report import gate
from tests.support import snapshot, write_miniature_wheel
from tests.unit.index import makers
from tests.unit.index.makers import CROP, NEAREST


@pytest.fixture
def refusal(index, root):
    def run(*arguments, code=1):
        message = index("add", *arguments, code=code).err
        assert not root.exists()
        return message

    return run


def without(*groups, cases=True):
    """A report that is whole by its own account."""

    def spoil(stored):
        for key in ["cells", *["cases"] * cases]:
            stored[key] = [one for one in stored[key] if one["group"] not in groups]
        for case in stored["cases"]:
            case["needs_control"] = False
        stored["scope"]["planned_cells"] = len(stored["cells"])

    return spoil


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (makers.fail, "failed the matrix"),
        (lambda stored: stored["cells"].pop(), "is incomplete"),
        (lambda stored: stored["wheel"].update(sha256="1" * 64), "the hashes differ"),
        (without(*makers.GROUPS), "records no run"),
        (lambda stored: stored["hosts"].clear(), "records no run"),
        (without(CROP), f"no cells for {CROP}"),
        (without(CROP, cases=False), f"no cells for {CROP}"),
        (without("u-net", cases=False), "no cells for u-net"),
        (lambda stored: stored["wheel"]["patches"].update({CROP: "1" * 64}), "different patches"),
    ],
)
def test_no_flag_lets_a_bad_report_in(refusal, wheel, spoil, message):
    makers.write_report(wheel, spoil)
    assert message in refusal(wheel, "--allow-unproven")


def test_a_wheel_needs_a_report_which_may_be_named(refusal, index, wheel, tmp_path):
    moved = gate.path_beside(wheel).rename(tmp_path / "moved.json")
    assert "has no report" in refusal(wheel)
    index("add", wheel, "--report", moved)


def test_a_stock_wheel_is_refused_whatever_its_report_says(refusal, tmp_path):
    stock = write_miniature_wheel(tmp_path / f"tensorflow-2.3.4-{makers.TAG}.whl")
    makers.write_report(stock)
    assert "not built by samebits" in refusal(stock, "--allow-unproven")


def test_a_wheel_renamed_for_another_python_is_refused(refusal, wheel):
    renamed = wheel.rename(
        wheel.with_name(wheel.name.replace(makers.TAG, "cp37-cp37m-linux_x86_64"))
    )
    assert "was validated as" in refusal(renamed, "--report", gate.path_beside(wheel))


def test_an_unproven_patch_needs_its_flag(refusal, index, wheel):
    makers.write_report(wheel, makers.leave_unproven)
    assert f"{NEAREST} is unproven" in refusal(wheel)
    assert f"unproven: {NEAREST}" in index("add", wheel, "--allow-unproven").out


def never_ran(stored):
    for cell in stored["cells"]:
        cell["patched"]["runs"] = int(cell["device"] != "gpu")


def simulated(stored):
    stored["hosts"][0]["devices"]["gpu"]["kind"] = "simulated"


@pytest.mark.parametrize(
    ("options", "lacking"),
    [
        ({}, f"{NEAREST}, {CROP}"),
        ({"gpu": "H100", "on_gpu": ()}, f"{NEAREST}, {CROP}"),
        ({"gpu": "H100", "on_gpu": (NEAREST, "u-net")}, CROP),
        ({"gpu": "H100", "spoil": never_ran}, f"{NEAREST}, {CROP}"),
        ({"gpu": "H100", "spoil": simulated}, f"{NEAREST}, {CROP}"),
    ],
)
def test_require_gpu_needs_every_patch_to_have_run_on_one(refusal, index, wheel, options, lacking):
    makers.write_report(wheel, **options)
    assert f"Not tested on a real GPU: {lacking}." in refusal(wheel, "--require-gpu")
    assert "real GPU" not in index("add", wheel).out

    makers.write_report(wheel, gpu="H100")
    assert "real GPU" in index("add", wheel, "--require-gpu").out


def exempt(group, *devices):
    def spoil(stored):
        (case,) = (case for case in stored["cases"] if case["group"] == group)
        case["exempt"] = [{"devices": devices, "why": "It has no such kernel."}]
        stored["cells"] = [
            cell
            for cell in stored["cells"]
            if cell["group"] != group or cell["device"] not in devices
        ]
        stored["scope"]["planned_cells"] = len(stored["cells"])

    return spoil


@pytest.mark.parametrize("devices", [["cpu"], ["simulated-gpu", "gpu"]])
def test_a_patch_is_not_owed_a_device_that_its_op_has_no_kernel_for(index, wheel, devices):
    makers.write_report(wheel, exempt(CROP, *devices), gpu="H100")
    assert "passed on: CPU, simulated GPU, real GPU" in index("add", wheel, "--require-gpu").out


def test_a_patch_that_no_device_could_test_is_unproven(refusal, index, wheel, root):
    def on_the_cpu_alone(stored):
        stored["cells"] = [cell for cell in stored["cells"] if cell["device"] == "cpu"]
        exempt(CROP, "cpu")(stored)

    makers.write_report(wheel, on_the_cpu_alone)
    assert f"{CROP} is unproven: no device here" in refusal(wheel)
    assert f"passed on: CPU\n  unproven: {CROP}" in index("add", wheel, "--allow-unproven").out
    for page in ["index.html", f"reports/{wheel.stem}.1.html"]:
        assert "No GPU kernel ran" in (root / page).read_text()


def test_a_wheel_that_changes_after_the_gate_does_not_get_in(project, published, root, tmp_path):
    newer = makers.wheel(tmp_path, "2.3.4+det.2", salt="a")
    admitted, before = admission.admit(newer, admission.Policy()), snapshot(root)
    makers.wheel(tmp_path, "2.3.4+det.2", salt="b")
    with pytest.raises(VerdictError, match="changed after its report was checked"):
        changes.add(project, Folder(root), admitted)
    assert snapshot(root) == before


def test_metadata_is_never_that_of_a_wheel_that_was_swapped_out(index, root, tmp_path, monkeypatch):
    good = makers.wheel(tmp_path / "good", python=">=3.7")
    wheel = makers.wheel(tmp_path / "dist", python=">=3.8")
    report_of = gate.report_of

    def swap_then_judge(*_):
        shutil.copy(good, wheel)
        return report_of(good)

    monkeypatch.setattr(gate, "report_of", swap_then_judge)
    assert "changed after" in index("add", wheel, code=1).err
    assert not (root / "simple").exists()


def test_limits_are_met_before_anything_is_read(refusal, wheel):
    os.truncate(gate.path_beside(wheel), 129 << 20)
    assert "limit of 128 MiB" in refusal(wheel, code=2)
    os.truncate(wheel, (4 << 30) + 1)
    assert "limit of 4 GiB" in refusal(wheel, code=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"python": "three"}, "invalid Requires-Python"),
        ({"python": ">=3\n\n" + "a" * (1 << 20)}, "limit of 1 MiB"),
        ({"tag": f"{makers.TAG}.<b>"}, "name"),
        ({"version": "2.3.4+det." + "1" * 160}, "at most 200"),
    ],
)
def test_an_odd_wheel_is_bad_input(refusal, tmp_path, options, message):
    assert message in refusal(makers.wheel(tmp_path, **options), code=2)


def test_what_is_no_wheel_is_bad_input(refusal, wheel):
    assert "There is no file" in refusal(wheel.parent, code=2)
    wheel.write_bytes(wheel.read_bytes()[:200])
    assert "damaged" in refusal(wheel, code=2)
