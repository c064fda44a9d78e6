"""What a model and large tensors ask of the simulated GPU."""

from samebits.base.project import Project
from samebits.model.cases import catalog
from samebits.running.simulator import trace
from samebits.validating.matrix.execute import recipe
from samebits.validating.matrix.plan import Setting
from samebits.validating.matrix.subject import Subject
from tests.wheels.scaled import scaled_calls


def test_the_detector_has_its_patched_ops_on_the_gpu_and_nothing_else(install, tmp_path):
    installed, project = install("2.3"), Project.own()
    (case,) = (c for c in catalog.of_models(project, installed.release) if c.id == "detector")
    steps = recipe(case, Setting("simulated-gpu"), Subject.of(project, installed.wheel).ops)
    with installed.simulated(trace=tmp_path / "trace") as gpu:
        calls = gpu.worker.run(steps).our_calls
    ops = [*case.ops, "SparseSoftmaxCrossEntropyWithLogits"]  # From 2.7, tf.nn does without it.
    assert {key for key, count in calls.items() if count} == {(op, "GPU") for op in ops}
    launches = {e.blobs[0] for e in trace.take(tmp_path / "trace") if e.kind == "launch"}
    # An AddN of two tensors has one order, so it keeps stock's kernel.
    others = [name for name in launches if not name.startswith(b"samebits_")]
    assert [name for name in others if b"scalar_sum_op" not in name] == []


def test_gpu_memory_grows_linearly_with_size_and_not_with_skew(install, tmp_path):
    def allocated(*size):
        found = {}
        for call in scaled_calls(*size):
            gpu.run_ours(call)
            events = trace.take(tmp_path / "trace")
            found[call.op] = sum(event.numbers[1] for event in events if event.kind == "allocate")
        return found

    with install("2.3").simulated(trace=tmp_path / "trace") as gpu:
        allocated(64)
        small, large, skewed = allocated(2048), allocated(20480), allocated(20480, True)
    assert [op for op in small if not 5 < large[op] / small[op] < 10.1] == []
    assert [op for op in skewed if skewed[op] > large[op]] == []
