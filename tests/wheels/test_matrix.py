"""The whole default matrix, on real wheels."""

from samebits.base import digests, processor
from samebits.base.project import Project
from samebits.validating.matrix.subject import Subject
from samebits.validating.report import storage


def test_our_wheel_passes_and_stock_fails_beside_it(installed):
    out = installed.matrix
    paths = [installed.wheel.with_suffix(f".report.{kind}") for kind in ("json", "xml", "html")]
    assert all(str(path) in out and path.stat().st_size for path in paths)
    report = storage.read(paths[0])
    assert (report.verdict, report.complete) == ("passed", True)
    assert report.wheel.sha256 == digests.of_file(installed.wheel)
    assert {"u-net", "mask-r-cnn", "crop-and-resize-grad"} < report.verdicts.keys()
    assert report.hosts[0].devices["simulated-gpu"].kind == "simulated"
    narrowed = {cell.id.split("/")[1] for cell in report.cells if cell.axis == "isa"}
    portable = [cell for cell in report.cells if cell.group == "portable"]
    assert len({cell.case for cell in portable if cell.control_failed}) == 6
    assert narrowed == {f"cpu,isa={name}" for name in processor.instruction_sets()[:2]}

    # Not just one of each patch: every op could have failed on the simulator, and every image case.
    on_gpu = [cell for cell in report.cells if cell.device == "simulated-gpu"]
    reruns = [c for c in on_gpu if c.axis == "rerun" and c.id.startswith(("Resize", "Crop"))]
    assert [cell.id for cell in reruns if not cell.control_failed] == []
    old = installed.release.line == "2.3"
    assert {cell.stock.status for cell in reruns} == {"differs" if old else "raised"}
    proven = {cell.case.split(",")[0] for cell in on_gpu if cell.control_failed}
    # Some have a program for that, or a control on the CPU.
    # Stock 2.3 takes no weights in a Bincount on the GPU.
    rest = set(Subject.of(Project.own(), installed.wheel).ops) - proven
    rest -= {"AddN", "SparseBincount", "SparseMatrixMatMul", "AdjustContrast"}
    # A minimum or maximum has an order only for NaN and signed zeros.
    assert {op for op in rest if op[-3:] not in ("Min", "Max")} == ({"Bincount"} if old else set())
    assert ("first-contrast" in proven) != old
    on_cpu = {c.case.split(",")[0] for c in report.cells if c.device == "cpu" and c.control_failed}
    assert {"SparseBincount", "large-csr-products", "compiled-upsampling"} < on_cpu
    assert ("ScatterSub" if old else "compiled-pools") in on_cpu
    assert ("cudnn-algorithms" in proven) == old
    assert ("onednn" in {cell.axis for cell in report.cells}) != old
    compiled = {c.case.split(",")[0] for c in report.cells if c.axis == "xla" and c.patched.runs}
    assert {"AddN", "FusedBatchNormGradV3", "SoftmaxCrossEntropyWithLogits"} < compiled
    assert {"reused-buffers", "u-net", "mask-r-cnn", "detector"} < proven
    (detector,) = (cell for cell in on_gpu if cell.id == "detector/simulated-gpu,seed=2/seed")
    assert detector.stock.status == ("differs" if old else "raised")
    assert any(case.heat and case.heat.device != "cpu" for case in report.cases) == old
