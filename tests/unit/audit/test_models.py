"""Graphs in text form. tests/wheels has those that TensorFlow wrote."""

import json
import zipfile
from pathlib import Path

import pytest

from samebits.diagnosing.audit.findings import in_model, of_family
from samebits.diagnosing.audit.graphs import nodes_in
from samebits.diagnosing.audit.wheels import family_of
from samebits.model.patchset.series import patches_for, series
from samebits.model.release.table import Traits, releases, resolve
from tests.support import add_gap, write_miniature_wheel


def node(op, inputs=0, **attributes):
    values = "".join(f"attr {{ key: '{k}' value {{ {v} }} }} " for k, v in attributes.items())
    sources = "input: 'x' " * inputs
    return f"{{ name: 'my_{op}' op: '{op}' device: 'any' {sources} {values} }}"


@pytest.fixture
def audit(samebits):
    def run(line, *nodes, function=""):
        Path("graph.pbtxt").write_text("".join(f"node {one}" for one in nodes) + function)
        result = samebits("audit", "graph.pbtxt", "--tf", line, "--json")
        found = json.loads(result.out)["ops"]
        assert result.code == bool(found)
        patched = samebits("audit", "graph.pbtxt", "--tf", line, "--patched")
        assert patched.code == any(one["patch"] is None for one in found)
        return [(one["op"], one["stock"], one["patch"]) for one in found]

    return run


def test_a_gradient_races_raises_or_is_fixed_by_release(audit):
    gather = node("GatherV2", 3, Tparams="type: DT_FLOAT")
    assert audit("2.3", gather) == [("UnsortedSegmentSum", "nondeterministic", "segment-sum")]
    assert audit("2.6", gather) == [("UnsortedSegmentSum", "raises", "segment-sum")]
    assert audit("2.7", gather) == []


@pytest.mark.parametrize(
    ("harmless", "harmful"),
    [
        (node("FusedBatchNormV3", 5), node("FusedBatchNormV3", 5, is_training="b: false")),
        (node("AddN", 2), node("AddN", 3)),
        (node("AddN", 3, T="type: DT_INT32"), node("AddN", 3, T="type: DT_HALF")),
        (node("RandomUniform", 1, seed2="i: 7"), node("RandomUniform", 1)),
        (node("While", 2), node("Svd", 1)),
    ],
)
def test_only_a_node_that_meets_the_fault_is_listed(audit, harmless, harmful):
    assert (len(audit("2.22", harmless)), len(audit("2.22", harmful))) == (0, 1)


@pytest.mark.parametrize("is_compiled", [False, True])
def test_max_pooling_needs_a_patch_only_under_xla(audit, is_compiled):
    marks = f"attr {{ key: '_XlaMustCompile' value {{ b: {str(is_compiled).lower()} }} }}"
    body = f"signature {{ name: 'f' }} node_def {node('MaxPool', 1)} {marks}"
    function = f"library {{ function {{ {body} }} }}"
    wanted = [("MaxPoolGrad", "raises", "xla-gradients")] * is_compiled
    assert audit("2.22", function=function) == wanted


@pytest.mark.parametrize("line", ["2.3", "2.6"])
def test_a_dense_layer_and_a_convolution_fail_on_stock_with_the_remedy(audit, samebits, line):
    assert audit(line, node("BiasAdd", 2)) == [("BiasAddGrad", "nondeterministic", "bias-add-grad")]
    assert ("Conv2DBackpropFilter", "nondeterministic", "cudnn-settings") in audit(
        line, node("Conv2D", 2)
    )
    assert f"`make addon TF={line}." in samebits("audit", "graph.pbtxt", "--tf", line).out


DRAW = node("RandomUniform", 1, seed2="i: 7")
CALL = node("PartitionedCall", f="func { name: 'g' }")
CALLED = f"""library {{
  function {{ signature {{ name: 'f' }} node_def {CALL} }}
  function {{ signature {{ name: 'g' }} node_def {DRAW} }}
}}"""
HOLDERS = {
    "loops": node("While", body="func { name: 'f' }"),
    "datasets": node("ParallelMapDatasetV2", f="func { name: 'f' }"),
    "xla": node("StatefulPartitionedCall", f="func { name: 'f' }", _XlaMustCompile="b: true"),
}


def test_a_seeded_draw_is_listed_by_the_loop_around_it(audit, samebits):
    serial = node("While", body="func { name: 'f' }", parallel_iterations="i: 1")
    assert audit("2.22", serial, HOLDERS["datasets"], function=CALLED) == []
    wanted = [("RandomUniform", "nondeterministic", "stateful-random")]
    assert audit("2.22", HOLDERS["loops"], function=CALLED) == wanted
    printed = samebits("audit", "graph.pbtxt", "--tf", "2.22").out
    assert "in the parallel loop my_While" in printed
    assert "Pass parallel_iterations=1" in printed


def test_a_v1_loop_holds_what_lies_between_its_enter_and_its_exit(audit):
    def chain(*ops):
        named = (f"name: 'map/{op}' op: '{op}'" for op in ops)
        seed = "attr { key: 'seed' value { i: 1 } }"
        sources = (f"input: '^map/{op}'" for op in ("", *ops))
        return [f"{{ {one} {source} {seed} }}" for one, source in zip(named, sources, strict=False)]

    assert len(audit("2.3", *chain("Enter", "RandomUniform", "Exit"))) == 1
    assert audit("2.3", *chain("Enter", "Exit", "RandomUniform")) == []


# They mend no graph: one is an interface, and the other is a mode with an audit of its own.
NO_FAULT = {"tf-determinism", "portable"}


def test_every_fault_that_a_patch_or_the_release_table_knows_is_found(project, tmp_path):
    manifests = {patch.name: patch.manifest for patch in series(project)}
    nodes = [*HOLDERS.values()]
    for one in manifests.values():
        stated = {key: f"b: {str(value).lower()}" for key, value in one.stock.when.items()}
        nodes += [node(op, 5, **stated) for op in (*one.ops, *one.stock.through_cudnn)]
        nodes += [node(op, _XlaMustCompile="b: true") for op in one.stock.under_xla]
    (tmp_path / "all.pbtxt").write_text("".join(f"node {one}" for one in nodes) + CALLED)
    graph, ever = nodes_in(tmp_path / "all.pbtxt"), set()
    for release in releases(project):
        found = in_model(project, release, graph)
        ever |= {one.patch for one in found}
        patches = patches_for(project, release)
        taken = {(op, patch.name) for patch in patches for op in patch.manifest.ops}
        assert taken <= {(one.op, one.patch) for one in found}
        places = {one.where.split()[-2] for one in found if one.op == "RandomUniform"}
        assert ("dataset" in places) == (release.switch == "environment")
        assert ("function" in places) == release.xla
        assert any(one.where == "through cuDNN" for one in found) == (release.cudnn != "frontend")
    fixes = {path.parent.name for path in project.root.glob("patches/*/patch.toml")}
    assert fixes - ever == NO_FAULT
    # A new trait must be checked above, unless it only says how to build.
    building = {"pins", "compiler", "cxx_flags", "registry", "stream", "onednn", "type_index"}
    assert Traits.model_fields.keys() - building == {"switch", "xla", "cudnn"}


def test_what_raises_by_design_stays_open(audit):
    assert audit("2.22", node("Timestamp")) == [("Timestamp", "raises", None)]


@pytest.mark.parametrize(
    "data", [b"", b"\x89HDF\r\n", b"words", b"node { " * 10_000, bytes(range(256))]
)
def test_what_is_no_graph_is_refused(samebits, data):
    Path("model.h5").write_bytes(data)
    result = samebits("audit", "model.h5", "--tf", "2.3")
    assert (result.code, "is not a SavedModel" in result.err) == (2, True)


@pytest.mark.parametrize("arguments", [["absent", "--tf=2.3"], [".", "--tf=2.3"], ["."], ["a.whl"]])
def test_bad_usage(samebits, arguments):
    assert samebits("audit", *arguments).code == 2


def test_a_gap_is_open_in_a_model_and_in_a_wheel(audit, project):
    add_gap(project)
    assert audit("2.22", node("Qr", 1)) == [("Qr", "nondeterministic", None)]
    found = of_family(project, resolve(project, "2.22"), "QrKernel")
    assert (found.state, found.open_ops) == ("open", ("Qr",))


@pytest.mark.parametrize(
    ("line", "template", "state"),
    [
        ("2.22", "NewKernel", "unknown"),
        ("2.3", "ResizeBilinearGradKernel", "patched"),
        ("2.22", "ResizeBilinearGradKernel", "avoided upstream"),
        ("2.3", "ComputeValueOfVKernel", "harmless"),
        ("2.0", "FullHealthKernel", "unknown"),  # Its patch begins later, and so is no excuse.
    ],
)
def test_what_becomes_of_a_family(project, line, template, state):
    name = family_of(f"void tensorflow::(anonymous namespace)::{template}<a::B<float>, 2>(float*)")
    assert of_family(project, resolve(project, line), name).state == state


def test_a_name_that_could_not_be_demangled():
    assert family_of("_ZN3cub6detail11SweepKernelIifQ6policyEEvT_") == "SweepKernel"


def test_a_wheel_with_an_unknown_determinism_error_fails(samebits, tmp_path, monkeypatch):
    monkeypatch.setattr("samebits.base.toolchain.conda.install", lambda *_: tmp_path)
    wheel = write_miniature_wheel(tmp_path / "tensorflow-2.3.4-cp38-cp38-manylinux2010_x86_64.whl")
    with zipfile.ZipFile(wheel, "a") as archive:
        strings = "\0Timestamp cannot run under determinism\0sorts for determinism\0"
        archive.writestr("tensorflow/clock.so", strings)
    assert samebits("audit", wheel).code == 0
    with zipfile.ZipFile(wheel, "a") as archive:
        archive.writestr("tensorflow/qr.so", "\0Qr does not have a deterministic implementation\0")
        guard = "if is_op_determinism_enabled():\n  raise E(f'No determinism: {x} cannot run')\n"
        archive.writestr("tensorflow/new.py", guard)
    result = samebits("audit", wheel, "--json")
    states = [error["state"] for error in json.loads(result.out)["errors"]]
    assert (result.code, states) == (1, ["unknown", "unknown", "by design"])


def test_portable_lists_what_that_mode_would_refuse(samebits):
    real, imaginary = "type: DT_FLOAT", "type: DT_COMPLEX64"
    fine = [node("MatMul", T=real), node("Reshape", T=imaginary), node("NoOp")]
    fine += [node("Lgamma", T="type: DT_INT32"), node("VarHandleOp", dtype=real)]
    refused = [node("Lgamma", T=real), node("RealDiv", T=imaginary), node("LRN")]
    marks = "attr { key: '_XlaMustCompile' value { b: true } }"
    compiled = f"library {{ function {{ signature {{ name: 'f' }} node_def {fine[0]} {marks} }} }}"

    def run(nodes, more="", line="2.22"):
        Path("graph.pbtxt").write_text("".join(f"node {one}" for one in nodes) + more)
        return samebits("audit", "graph.pbtxt", "--tf", line, "--portable", "--json")

    assert (run(fine).code, run(fine, line="2.8").code) == (0, 2)
    result = run(fine + refused, compiled)
    assert result.code == 1
    assert [*json.loads(result.out)["unportable"]] == ["LRN", "Lgamma", "RealDiv", "XLA"]
