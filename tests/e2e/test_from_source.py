"""The miniature checkouts, from `make wheel SRC=` to a wheel. They are not TensorFlow."""

import json
import os
import sys
import zipfile
from pathlib import Path

import pytest

from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.lock import read_lock
from samebits.building.compile import ptx
from samebits.building.wheel.provenance import Provenance
from samebits.validating.matrix.subject import Subject
from tests import miniature
from tests.support import ROOT, git, snapshot
from tests.wheels.harness import check, variables


@pytest.fixture(scope="module", params=["old", "new"])
def built(request):
    checkout = miniature.create_in_cache(request.param)
    before = snapshot(checkout), git(checkout, "for-each-ref")
    # One by its folder, and one by the tag in its URL.
    where = (
        [f"SRC={checkout}"] if request.param == "new" else [f"SRC={checkout.as_uri()}", "TF=2.3"]
    )
    earlier = set(ROOT.glob("dist/*.whl"))
    made = check(["make", "--no-print-directory", "wheel", *where], cwd=ROOT, env=os.environ)
    assert (snapshot(checkout), git(checkout, "for-each-ref")) == before
    wheel = ROOT / made.stdout.split()[-1]
    yield wheel, checkout
    if wheel not in earlier:
        wheel.unlink()


def test_the_wheel_says_what_it_was_built_from(built):
    wheel, checkout = built
    provenance = Provenance.read(wheel)
    assert provenance.source.commit == git(checkout, "rev-parse", "HEAD")
    assert provenance.version.endswith(f".src.h{provenance.source.patched_commit[:10]}")
    assert f"-{provenance.version}-" in wheel.name


def test_it_has_the_runtime_and_does_not_wrap_its_own_kernels(built):
    subject = Subject.of(Project.own(), built[0])
    assert subject.lacks == ()
    script = """if True:
        import tensorflow as tf
        from tensorflow.python import _samebits
        tf.determinism.enable(1)
        status, wrapped = tf.determinism.status(), {op for op, _ in _samebits.tallies()}
        assert {"parallel-map-random", "crop-and-resize-grad"} < set(status.patches)
        assert "SparseBincount" in wrapped and "CropAndResizeGradImage" not in wrapped
        print(list(tf.data.Dataset.range(99).map(lambda _: tf.random.normal([]), 8)))
    """
    environment = subject.environment(Project.own(), Cache.of_user())
    first, again = (check([environment.python, "-c", script], env=variables()) for _ in range(2))
    assert first.stdout == again.stdout


def test_our_kernels_are_exact_under_flags_that_make_the_miniatures_own_inexact(built, tmp_path):
    with zipfile.ZipFile(built[0]) as archive:
        (name,) = [name for name in archive.namelist() if name.endswith("miniature.so")]
        library = Path(archive.extract(name, tmp_path))
    compilers = conda.install(read_lock(Project.own(), "compilers"), Cache.of_user())
    text = ptx.extract(library, compilers, tmp_path / "log")
    assert "GatherPixel" in text
    findings = list(ptx.lint(text))
    assert "fma.rn.ftz.f32" in {finding.instruction for finding in findings}
    assert [finding for finding in findings if "deterministic" in finding.kernel] == []


def test_it_gives_the_overlays_bits_on_both_devices(built):
    """Unpatched, its ops compute nothing. These cells compare with the golden digests too."""
    command = [sys.executable, "-m", "samebits", "matrix", "--json", "--wheel", built[0]]
    out = check([*command, "--cell", "[A-Z]*/oracle"], env=variables()).stdout
    assert {cell["device"] for cell in json.loads(out)["cells"]} == {"cpu", "simulated-gpu"}
