"""What a pull request may claim. The reports and timings here are made up."""

import json

import pytest

from samebits.base import digests
from samebits.shipping.pr.description import as_text
from samebits.validating.report import gate
from tests.support import git, replace
from tests.unit.pr.names import CROP, HOSTILE, NEAREST


def edit_report(wheel, change):
    report = json.loads(gate.path_beside(wheel).read_text())
    change(report)
    gate.path_beside(wheel).write_text(json.dumps(report))


@pytest.fixture
def kit(wheel, tmp_path):
    def write(**changes):
        results = {
            "format": 1,
            "wheel": {
                "filename": "a.whl",
                "sha256": digests.of_file(wheel),
                "stock_sha256": "0" * 64,
            },
            "device": {
                "kind": "real",
                "name": "A <GPU>",
                "compute_capability": "9.0",
                "driver_cuda": "12.8",
            },
            "checks": {"bits": [], "sanitizer": None},
            "timings": [
                {
                    "id": f"{op},float32",
                    "failures": [],
                    "ours": [["a", 1], ["b", 3]],
                    "stock": [["c", 6]],
                }
                for op in ("ResizeNearestNeighborGrad", "CropAndResizeGradImage")
            ],
        }
        for key, value in changes.items():
            results[key] |= value
        (tmp_path / "kit.json").write_text(json.dumps(results))
        return tmp_path / "kit.json"

    return write


def test_the_description_counts_the_gpus_cells_and_says_what_it_lacks(prepare, wheel):
    text = prepare(patch=CROP).description.read_text()
    sha256 = digests.of_file(wheel)[:12]
    build = f"The 2.22.0 wheel, with the kernels added as a library (sha256 {sha256})"
    cells = "3, of 1 cases: rerun, process, oracle | All passed | 2 raised an error, 1 passed"
    assert f"| {build} | Simulated | {cells} |\n" in text
    assert "The table is not evidence for this branch's code." in text
    assert "Fixes #42033." in text
    assert "## Speed\n\nNot measured.\n" in text
    assert "- Real hardware: nothing" in text
    assert "- This branch has not been built" in text


def test_speed_comes_only_from_the_kit_on_hardware(prepare, kit):
    text = prepare("--kit", kit()).description.read_text()
    assert "| ResizeNearestNeighborGrad,float32 | 4.0 µs | 6.0 µs | 1.50 |\n" in text
    assert r"on A \<GPU\>" in text
    assert "- bits: passed\n- sanitizer: not run\n" in text
    assert "which are not of this branch's kernels" in text
    assert "CropAnd" not in text

    assert "a different wheel" in prepare("--kit", kit(wheel={"sha256": "1" * 64}), code=1).err
    assert "no timings" in prepare("--kit", kit(device={"kind": "simulated"}), code=2).err
    assert "failed checks" in prepare("--kit", kit(checks={"bits": ["wrong"]}), code=1).err


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda report: report["wheel"].update(sha256="0" * 64), "the hashes differ"),
        (lambda report: report["cells"].pop(), "is incomplete"),
        (
            lambda report: report["cells"][0]["patched"].update(status="differs"),
            "failed the matrix",
        ),
        (
            lambda report: [c.update(control_failed=c["device"] == "cpu") for c in report["cells"]],
            f"leaves {NEAREST} unproven",
        ),
    ],
)
def test_a_report_that_does_not_prove_it_makes_no_branch(prepare, checkout, wheel, change, why):
    edit_report(wheel, change)
    assert why in prepare(code=1).err
    assert git(checkout, "branch", "--list", "determinism/*") == ""


def test_a_report_of_another_text_of_the_patch_is_refused(prepare, project, wheel):
    replace(project.libraries / "stable-grouping/group.h", "Stable", "Changed")
    assert "a different version of stable-grouping" in prepare(patch=CROP, code=1).err
    prepare()
    gate.path_beside(wheel).unlink()
    assert "has no report" in prepare(code=1).err


def test_an_edited_description_is_never_lost(prepare, kit):
    description = prepare().description
    description.write_text("My words.")
    prepare()
    assert description.read_text() == "My words."
    assert "Your edited copy is now" in prepare("--kit", kit()).err
    (kept,) = description.parent.glob("*.edited-*")
    assert (kept.read_text(), "µs" in description.read_text()) == ("My words.", True)
    assert "Your edited copy" not in prepare().err


def test_text_stays_text_in_markdown():
    assert as_text(f"{HOSTILE}\n# _a_b_ #12") == (
        r"\<img src=x\> \$(touch injected) \`touch injected\` \| @<!-- -->everyone \[a\](b) --amend"
        r" \# \_a_b\_ #12"
    )
