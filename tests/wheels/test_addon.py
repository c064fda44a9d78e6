"""The add-on, beside real stock wheels."""

import json
import subprocess
import sys
import zipfile

import pytest

from samebits.base.cache import Cache
from samebits.model.release import index
from samebits.model.release.stock import Stock
from tests.support import NEWEST, assert_record_is_true
from tests.wheels.harness import INSIDE, check, python_for, variables

OP = "tf.raw_ops.ResizeNearestNeighborGrad(grads=tf.ones([1, 4, 4, 1]), size=[2, 2])"
OUR_CALLS = f"""
import tensorflow as tf
{OP}
from tensorflow.python import _samebits
print(_samebits.tallies()["ResizeNearestNeighborGrad", "CPU"][1], _samebits.__file__)
"""
REFUSALS = f"""
import os
import tensorflow as tf
import tensorflow.compat.v1 as v1

def op():
    return {OP}

def in_session():
    with tf.Graph().as_default():
        return v1.Session().run(op())

assert op().numpy().sum() == in_session().sum() == tf.function(op)().numpy().sum() == 16
assert "libsamebits" not in open("/proc/self/maps").read()
os.environ["TF_DETERMINISTIC_OPS"] = "1"
enables = [root.config.experimental.enable_op_determinism for root in (tf, v1)]
for action in [op, in_session, tf.determinism.enable, v1.determinism.enable, *enables]:
    try:
        action()
    except RuntimeError as error:
        print(error)
"""
# As Python does at its start, for site-packages.
SITE = "import os, site; site.addsitedir(os.environ['FOLDER'])\n"


@pytest.fixture(scope="module")
def addon(install, installed):
    return install(installed.release.line, "addon")


def unpacked(addon, folder):
    with zipfile.ZipFile(addon.wheel) as archive:
        archive.extractall(folder)
    return folder


def refusal(python, script, **settings):
    """The one message that every way of turning determinism on gives."""
    lines = check([python, "-c", script + REFUSALS], env=variables(**settings)).stdout.splitlines()
    assert lines == lines[:1] * 6
    return lines[0]


def test_it_is_small_and_pip_adds_and_removes_only_its_own_files(addon, tmp_path):
    assert addon.wheel.stat().st_size <= 15e6
    assert_record_is_true(addon.wheel)
    python = tmp_path / "bin" / "python"
    check([python_for(addon.release), "-m", "venv", "--without-pip", tmp_path], env=variables())
    pip = [python_for(addon.release), "-m", "pip", "--python", python]
    (packages,) = tmp_path.glob("lib/*/site-packages")
    check([*pip, "install", "--no-index", addon.wheel], env=variables())
    assert {path.name.partition("-")[0] for path in packages.iterdir()} == {
        "samebits_tensorflow",
        "samebits_tensorflow.pth",
    }
    script = "import sys; print(*sys.modules)"
    with_it = check([python, "-c", script], env=variables()).stdout.split()
    check([*pip, "uninstall", "--yes", "samebits-tensorflow"], env=variables())
    assert list(packages.glob("*")) == []
    without = check([python, "-c", script], env=variables()).stdout.split()
    added = {"__future__", "samebits_tensorflow", "samebits_tensorflow.imports"}
    # Python 3.8 needs the last two in order to read any .pth file.
    assert set(with_it) - set(without) - {"_bootlocale", "_locale"} == added


def test_a_model_trains_to_the_det_wheels_weights(addon, installed):
    def digest(side, **settings):
        keras = "tensorflow.keras" if side.release.line == "2.3" else "keras"
        return check([side.python, INSIDE / "training.py", keras], env=variables(**settings)).stdout

    assert digest(addon) == digest(installed)
    assert digest(addon) != digest(addon, TF_DETERMINISM_SKIP="parallel-map-random")


def test_an_ops_error_names_the_users_line_as_stocks_does(addon):
    script = """if True:
        import tensorflow as tf
        with tf.Graph().as_default():
            index = tf.compat.v1.placeholder(tf.int32, [])
            try:
                tf.compat.v1.Session().run(tf.gather([1.0], index), {index: 5})
            except tf.errors.InvalidArgumentError as error:
                print(error)
    """
    printed = addon.run(script).stdout
    assert 'File "<string>", line 6' in printed
    assert "samebits" not in printed.replace(str(Cache.of_user().root), "")


def test_beside_a_det_wheel_only_that_acts(addon, installed, tmp_path):
    finished = installed.run(
        SITE + OUR_CALLS, FOLDER=unpacked(addon, tmp_path), TF_DETERMINISTIC_OPS=1
    )
    calls, runtime = finished.stdout.split()
    assert (calls, runtime.startswith(str(installed.environment.root))) == ("1", True)


def test_where_no_pth_file_is_read_it_must_be_imported_first(addon, tmp_path):
    python, folder = addon.stock_environment.python, unpacked(addon, tmp_path)
    first = "import samebits_tensorflow\n" + OUR_CALLS
    settings = variables(PYTHONPATH=folder, TF_DETERMINISTIC_OPS=1)
    assert check([python, "-c", first], env=settings).stdout.startswith(f"1 {folder}")
    late = refusal(python, "import tensorflow, samebits_tensorflow\n", PYTHONPATH=folder)
    assert "imported after TensorFlow. Restart Python and import it first" in late


def test_beside_another_build_of_its_release_determinism_is_an_error(addon, tmp_path):
    identity = unpacked(addon, tmp_path) / "samebits_tensorflow" / "identity.json"
    own = json.loads(identity.read_text())
    identity.write_text(json.dumps(own | {"git_version": "c0ffee0"}))
    message = refusal(addon.stock_environment.python, SITE, FOLDER=tmp_path)
    assert f"(c0ffee0), and this is another ({own['git_version']})" in message


@pytest.mark.slow
@pytest.mark.parametrize(("own", "other"), [("2.3", NEWEST), (NEWEST, "2.3")])
def test_after_an_upgrade_or_a_downgrade_the_error_names_both(install, tmp_path, own, other):
    addon, beside = install(own, "addon"), install(other, "addon")
    message = refusal(beside.stock_environment.python, SITE, FOLDER=unpacked(addon, tmp_path))
    ours, theirs = addon.release.version, beside.release.version
    assert f"is for TensorFlow {ours}, and this is {theirs}" in message
    assert f"`make addon TF={theirs}`" in message


@pytest.mark.slow
def test_it_works_with_tf_keras(install, tmp_path):
    addon = install(NEWEST, "addon")
    pip = [python_for(addon.release), "-m", "pip", "install", "--no-deps", "--no-compile"]
    check([*pip, "--target", tmp_path, "tf-keras"], env=variables())
    command = [addon.python, INSIDE / "training.py", "tf_keras"]
    settings = variables(PYTHONPATH=tmp_path, TF_USE_LEGACY_KERAS=1)
    assert check(command, env=settings).stdout == check(command, env=settings).stdout


@pytest.mark.slow
def test_it_loads_beside_a_tensorflow_cpu_that_lacks_cudas_symbols(install, tmp_path):
    addon = install("2.3", "addon")
    name = Stock.of_row(addon.release.row).name
    cpu = index.download(Cache.of_user(), "tensorflow-cpu", name.version, name.python, tmp_path)
    command = [sys.executable, "-m", "samebits", "matrix", "--wheel", addon.wheel, "--control", cpu]
    check([*command, "--cell", "Resize*/oracle"], env=variables())


@pytest.mark.slow
def test_its_matrix_passes_beside_tensorflow_cpu_in_another_python(install, tmp_path):
    addon = install(NEWEST, "addon")
    version = Stock.of_row(addon.release.row).name.version
    cpu = index.download(Cache.of_user(), "tensorflow-cpu", version, "3.12", tmp_path)
    command = [sys.executable, "-m", "samebits", "matrix", "--wheel", addon.wheel, "--json"]
    command += ["--control", cpu, "--out", tmp_path]
    finished = subprocess.run(command, env=variables(), capture_output=True, text=True)
    assert finished.stdout, finished.stderr
    report = json.loads(finished.stdout)
    assert report["complete"]
    assert {cell["device"] for cell in report["cells"]} == {"cpu"}
    # Where stock races only on a GPU, a patch stays unproven.
    assert set(report["verdicts"].values()) == {"passed", "unproven"}
    assert report["verdicts"]["parallel-map-random"] == "passed"
