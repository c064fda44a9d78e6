"""The real 2.3 wheel goes through an index to pip and to uv, and still repeats."""

import json
import os
import re
import shutil
import sys

import pytest

from samebits.base import digests
from samebits.model.release.wheel_name import WheelName
from tests.support import ROOT
from tests.unit.index import clients
from tests.wheels.harness import check, python_for, variables

SAMEBITS = [sys.executable, "-m", "samebits"]
RECIPES = (ROOT / "docs" / "recipes.md").read_text()

# With the switch off, stock's kernel races on these threads.
RERUN = """
import numpy as np, tensorflow as tf
tf.config.threading.set_intra_op_parallelism_threads(8)
random = np.random.RandomState(0)
grads, boxes = random.randn(256, 14, 14, 8).astype("f"), random.rand(256, 4).astype("f")
op = lambda: tf.raw_ops.CropAndResizeGradImage(
    grads=grads, boxes=boxes, box_ind=[0] * 256, image_size=[1, 16, 16, 8], T=tf.float32)
print(tf.__file__, len({op().numpy().tobytes() for _ in range(20)}))
"""


@pytest.fixture(scope="module")
def ours(install):
    return install("2.3")


@pytest.fixture(scope="module")
def url(ours, tmp_path_factory):
    root = tmp_path_factory.mktemp("index")
    assert "cells passed" in ours.matrix
    options = ["--index", root, "--out", ours.wheel.parent, "--json"]
    published = check([*SAMEBITS, "publish", "2.3", *options], env=variables())
    assert json.loads(published.stdout)["added"] == "wheel"
    assert "Using this wheel's existing report" in published.stderr
    check([*SAMEBITS, "index", "check", "--index", root])
    with clients.serving(root) as address:
        yield f"{address}simple/"
    shutil.rmtree(root)


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_it_is_installed_with_its_hash_checked_and_repeats(ours, url, installer, tmp_path):
    version, target, pinned = ours.wheel.name.split("-")[1], tmp_path / "target", tmp_path / "pin"
    pinned.write_text(f"tensorflow=={version} --hash=sha256:{digests.of_file(ours.wheel)}")
    arguments = ["--index-url", url, "--require-hashes", "-r", pinned]
    output, versions = clients.install(
        installer, target, *arguments, python=python_for(ours.release)
    )
    assert versions == [version], output

    # The environment lends it the dependencies.
    printed = ours.run(RERUN, PYTHONPATH=target, TF_DETERMINISTIC_OPS=1).stdout
    assert printed.split() == [str(target / "tensorflow/__init__.py"), "1"]


def test_the_ci_recipe_publishes_and_can_run_again(ours, tmp_path):
    assert "cells passed" in ours.matrix
    (command,) = re.findall(r"- run: (.*)", RECIPES)
    for name in ("Makefile", "tools", ".venv"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "dist").symlink_to(ours.wheel.parent)
    with clients.pypiserver(tmp_path, "secret") as server:
        given = {"SAMEBITS_UPLOAD": server.url, "TWINE_USERNAME": "ci", "TWINE_PASSWORD": "secret"}
        assert re.findall(r"(\w+): \$\{\{", RECIPES) == list(given)
        for said in ("Uploaded", "Already uploaded"):
            assert said in check(["sh", "-c", command], cwd=tmp_path, env=variables(**given)).stdout
    assert digests.of_file(server.folder / ours.wheel.name) == digests.of_file(ours.wheel)


def test_the_docker_recipe_installs_a_wheel_whose_patches_are_active(ours, url, tmp_path):
    assert f"FROM python:{WheelName.of(ours.wheel.name).python}-" in RECIPES
    check([python_for(ours.release), "-m", "venv", tmp_path])
    lines = re.findall(r"(?m)^(RUN|ENV) (.*)", RECIPES)
    script = "\n".join(f"{'export ' * (word == 'ENV')}{rest}" for word, rest in lines)
    path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
    check(["sh", "-ec", script], env=variables(WHEELS=url, PATH=path, PIP_COMPILE="0"))
    assert list(tmp_path.glob("lib/*/site-packages/tensorflow-*+det*/sboms/*.json"))
