"""Graphs in text form. tests/wheels has those that TensorFlow wrote."""

import json
from pathlib import Path

import pytest

from samebits.diagnosing.audit.atomics import Family, family_of
from samebits.diagnosing.audit.findings import in_wheel
from samebits.model.release.table import resolve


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
        assert result.code == any(one["patch"] is None for one in found)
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
def test_max_pooling_is_open_only_under_xla(audit, is_compiled):
    marks = f"attr {{ key: '_XlaMustCompile' value {{ b: {str(is_compiled).lower()} }} }}"
    body = f"signature {{ name: 'f' }} node_def {node('MaxPool', 1)} {marks}"
    function = f"library {{ function {{ {body} }} }}"
    assert len(audit("2.22", function=function)) == is_compiled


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


def test_a_family_that_nothing_names_is_open(project):
    name = family_of("void tensorflow::(anonymous namespace)::NewKernel<a::B<float>, 2>(float*)")
    (found,) = in_wheel(project, resolve(project, "2.22"), [Family(name, 1, ("add",))])
    assert (found.name, found.state, found.open_ops) == ("NewKernel", "open", ())
