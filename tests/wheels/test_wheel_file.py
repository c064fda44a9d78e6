"""The wheel as a file: what is in it, and that pip can install it."""

import json
import subprocess
import zipfile

from samebits.base import digests
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.lock import read_lock
from samebits.building.compile import ptx
from samebits.building.pipeline.additions import LIBRARY
from samebits.model.release import vendor
from tests.support import assert_record_is_true
from tests.wheels.harness import check, official, python_for, variables


def checksums(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {m.filename.rpartition(".dist-info/")[2]: m.CRC for m in archive.infolist()}


def test_the_record_is_true_and_pip_is_content(installed):
    assert_record_is_true(installed.wheel)
    pip = [python_for(installed.release), "-m", "pip", "--python", installed.python]
    check([*pip, "check"], env=variables())


def test_all_else_is_stocks_the_licence_included(installed):
    stock = checksums(official(installed.release))
    ours = checksums(installed.wheel)
    added = ours.keys() - stock.keys()
    about = {"samebits.json", "sboms/samebits.cdx.json"}
    about |= {"licenses/samebits/LICENSE", "licenses/samebits/NOTICE"}
    assert {name for name in added if "/_samebits/" not in name} == about
    assert {name for name in added if not name.endswith(".py")} == {LIBRARY, *about}
    changed = {name for name in stock if ours[name] != stock[name]}
    assert changed <= {"METADATA", "WHEEL", "RECORD", "tensorflow/__init__.py"}
    assert "tensorflow/THIRD_PARTY_NOTICES.txt" in ours or "LICENSE" in ours


def test_the_installed_provenance_names_the_stock_wheel(installed):
    script = (
        "from importlib import metadata\n"
        "print(metadata.distribution('tensorflow').read_text('samebits.json'))"
    )
    provenance = json.loads(installed.run(script).stdout)
    stock = official(installed.release)
    assert provenance["stock_wheel"] == {
        "filename": stock.name,
        "sha256": digests.of_file(stock),
        "pinned": True,
        "origin": "table",
    }


def test_the_abi_that_is_read_from_a_wheel_is_the_tables(installed):
    release = installed.release
    wrong = [flag.replace("ABI=", "ABI=unknown") for flag in release.cxx_flags]
    read = vendor.as_built(release.model_copy(update={"cxx_flags": wrong}), official(release))
    assert read.cxx_flags == release.cxx_flags


def test_the_gpu_code_is_whole_and_passes_the_lint(installed, tmp_path):
    with zipfile.ZipFile(installed.wheel) as archive:
        library = archive.extract(LIBRARY, tmp_path)
    compilers = conda.install(read_lock(Project.own(), "compilers"), Cache.of_user())
    text = ptx.extract(library, compilers, tmp_path / "log")
    assert list(ptx.lint(text)) == []
    assert list(ptx.lint(text.replace("mul.rn.f32", "mul.f32")))

    listing = check([compilers / "bin" / "cuobjdump", "--list-elf", library]).stdout
    for architecture in (50, 60, 70, 75, 80, 90):
        assert listing.count(f".sm_{architecture}.") == text.count(".target") > 0

    # Float images are summed in float.
    float_gathers = [k for k in text.split(".entry") if "_bilinear_f32" in k.split("(")[0]]
    assert float_gathers
    assert not any(".f64" in kernel for kernel in float_gathers)

    readelf = compilers / "bin" / "x86_64-conda-linux-gnu-readelf"
    assert "libcuda" not in subprocess.check_output([readelf, "--dynamic", library], text=True)


def test_pip_install_target(install, tmp_path):
    installed = install("2.3")
    python = python_for(installed.release)
    command = ["-m", "pip", "install", "--no-compile", "--target", tmp_path, installed.wheel]
    check([python, *command], env=variables())
    script = (
        "import tensorflow as tf; from tensorflow.python import _samebits\n"
        "image = tf.ones([1, 2, 2, 1])\n"
        "with tf.GradientTape() as tape:\n"
        "    tape.watch(image)\n"
        "    resized = tf.image.resize(image, [4, 4])\n"
        "print(tape.gradient(resized, image).numpy().sum(), tf.__file__)\n"
        "print(_samebits.tallies()['ResizeBilinearGrad', 'CPU'][1])"
    )
    result = check(
        [python, "-c", script], env=variables(PYTHONPATH=tmp_path, TF_DETERMINISTIC_OPS=1)
    )
    assert result.stdout.split() == ["16.0", str(tmp_path / "tensorflow/__init__.py"), "1"]
