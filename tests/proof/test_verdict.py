import pytest

from samebits.proof.verdict import Proof

SEEN = {"op": "Op", "stock_races": True, "gpu_registrations": 3}
OFF = {**SEEN, "distinct": 17, "our_calls": 0}
ON = {**SEEN, "distinct": 1, "our_calls": 20}


def test_a_good_proof_shows_what_was_counted():
    proof = Proof(ops=["Op"], off=[OFF], on=[ON])
    assert list(proof.failures()) == []
    assert list(proof.summary())[-2:] == ["  switch off: 17", "  switch on:   1"]


@pytest.mark.parametrize(
    ("ops", "off", "on", "failure"),
    [
        (["Op"], {}, {"our_calls": 0}, "Op: our kernel ran 0 of 20 times with the switch on"),
        (["Op"], {"our_calls": 1}, {}, "Op: our kernel ran with the switch off"),
        (["Op"], {}, {"distinct": 2}, "Op: 2 distinct results with the switch on"),
        (["Op"], {}, {"gpu_registrations": 0}, "Op: no GPU kernel was taken over"),
        (["Op", "Other"], {}, {}, "Other: its patch has no case for it"),
    ],
)
def test_each_way_to_fail(ops, off, on, failure):
    assert list(Proof(ops=ops, off=[OFF | off], on=[ON | on]).failures()) == [failure]
