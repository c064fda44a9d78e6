import pytest

from samebits.building.proof import Observation, Proof

SEEN = {"op": "Op", "stock_races": True, "lacks_gpu_kernel": False}
OFF = {**SEEN, "distinct": 17, "our_calls": 0}
ON = {**SEEN, "distinct": 1, "our_calls": 20}


def test_a_good_proof_shows_what_was_counted():
    proof = Proof([Observation(**OFF)], [Observation(**ON)])
    assert list(proof.failures()) == []
    assert list(proof.summary())[-2:] == ["  determinism off: 17", "  determinism on:   1"]


@pytest.mark.parametrize(
    ("off", "on", "failure"),
    [
        ({}, {"our_calls": 0}, "Op: our kernel ran 0 of 20 times, not every time"),
        ({"our_calls": 1}, {}, "Op: our kernel ran with determinism off"),
        ({}, {"distinct": 2}, "Op: 2 distinct results with determinism on"),
        ({}, {"lacks_gpu_kernel": True}, "Op: no GPU kernel was replaced by ours"),
    ],
)
def test_each_way_to_fail(off, on, failure):
    assert list(Proof([Observation(**OFF | off)], [Observation(**ON | on)]).failures()) == [failure]
