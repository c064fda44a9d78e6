"""Helpers that tests share."""

import base64
import csv
import hashlib
import shutil
import subprocess
import zipfile

from samebits.base.project import Project
from samebits.model.patchset.series import series
from samebits.model.release.stock import Stock
from samebits.model.release.table import pinned_row, resolve

ROOT = Project.own().root
# Each is named for the verdict that `rerun` must give it.
PROGRAMS = sorted((ROOT / "tests/programs").glob("*.py"))
NEWEST = pinned_row(Project.own()).line


def functions(*heads):
    """Empty ones. A name with a dot is a method."""
    return "".join(
        f"class {owner}:\n  def {head}:\n    pass\n" if owner else f"def {head}:\n  pass\n"
        for owner, _, head in (head.rpartition(".") for head in heads)
    )


# Not TensorFlow: only the names that the patches' anchors and hooks look for.
_HOOKED = {
    "client/session": [
        "BaseSession._do_call(self)",
        "BaseSession._extend_graph(self)",
        "BaseSession._make_callable_from_options(self)",
    ],
    "data/experimental/ops/distribute": ["_AutoShardDataset.__init__(self, index)"],
    "data/ops/dataset_ops": [
        "DatasetV2.__init__(self, variant_tensor)",
        "Options._static_optimizations(self)",
    ],
    "eager/context": ["Context.ensure_initialized(self)", "Context.config(self)"],
    "eager/def_function": ["Function._initialize(self)"],
    "eager/function": ["_EagerDefinedFunction.__init__(self, graph)"],
    "framework/load_library": ["load_op_library(library_filename)"],
    "framework/ops": [
        "Graph.create_op(self, op_type, attrs)",
        "Graph._create_op_internal(self, op_type, attrs)",
    ],
    "framework/random_seed": ["get_seed(op_seed)", "set_random_seed(seed)"],
    "ops/gen_dataset_ops": ["deserialize_iterator(serialized)", "serialize_iterator()"],
    "ops/image_ops_impl": [
        "sample_distorted_bounding_box(seed, seed2)",
        "sample_distorted_bounding_box_v2(seed)",
    ],
    "ops/stateful_random_ops": ["non_deterministic_ints(shape, dtype)"],
    "saved_model/function_deserialization": ["load_function_def_library(library)"],
}
MINIATURE = {
    "tensorflow/__init__.py": (
        "import os as _module_util\nVERSION = 1\ndef _running_from_pip_package():\n  pass\n"
    ),
    **{f"tensorflow/python/{path}.py": functions(*heads) for path, heads in _HOOKED.items()},
    "tensorflow/include/a, b.h": "// A name that RECORD must quote.\n",
    "tensorflow/libtensorflow_framework.so.2": "not a library\n" * 100,
    "tensorflow-2.3.4.dist-info/LICENSE": "A licence.\n",
    "tensorflow-2.3.4.dist-info/METADATA": (
        "Metadata-Version: 2.1\nName: tensorflow\nVersion: 2.3.4\nSummary: A miniature.\n"
        "Requires-Dist: protobuf (>=3.9.2)\n\nVersion: a line of the description.\n"
    ),
    "tensorflow-2.3.4.dist-info/WHEEL": (
        "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: cp38-cp38-manylinux2010_x86_64\n"
    ),
}


def record_entry(data):
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=")
    return [f"sha256={digest.decode()}", str(len(data))]


def stock_of(project, line):
    return Stock.of_row(resolve(project, line).row)


def write_miniature_wheel(path, stem="tensorflow-2.3.4", moved=lambda name: name):
    """`moved` gives a member's name in another layout."""
    name, version = stem.split("-")
    texts = {
        moved(path).replace("tensorflow-2.3.4", stem): text.replace(
            "Name: tensorflow\nVersion: 2.3.4", f"Name: {name}\nVersion: {version}"
        )
        for path, text in MINIATURE.items()
    }
    record = f"{stem}.dist-info/RECORD"
    rows = [",".join([f'"{n}"', *record_entry(text.encode())]) for n, text in texts.items()]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
        archive.writestr(record, "\n".join([*rows, f"{record},,\n"]))
    return path


def assert_record_is_true(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        (record,) = [name for name in names if name.endswith(".dist-info/RECORD")]
        rows = list(csv.reader(archive.read(record).decode().splitlines()))
        assert sorted(name for name, *_ in rows) == sorted(set(names)) == sorted(names)
        for name, *entry in rows:
            assert entry == (["", ""] if name == record else record_entry(archive.read(name))), name


def copy_project(folder):
    for name in ("patches", "templates", "build"):
        shutil.copytree(ROOT / name, folder / name)
    return Project(folder)


def keep_only(project, *names):
    """Those patches and what they require, for a test that must compile or prove again."""
    kept = set(names)
    every = series(project)
    for patch in reversed(every):
        if patch.name in kept:
            kept.update(patch.manifest.requires, patch.by_route("upstream").manifest.requires)
        else:
            replace(project.patches / "series.toml", f'  "{patch.name}",\n', "")
            shutil.rmtree(patch.manifest_path.parent)


def add_gap(project):
    gap = 'ops = ["Qr"]\ntensorflow = "<2.23"\nwhere = "on the GPU"\nkernels = ["QrKernel"]'
    replace(project.build / "gaps.toml", "[[by_design]]", f"[[gap]]\n{gap}\n[[by_design]]")


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def git(folder, *arguments):
    identity = ["-c", "user.name=A User", "-c", "user.email=user@example.com"]
    command = ["git", *identity, "-c", "commit.gpgsign=false", "-C", folder, *arguments]
    return subprocess.check_output(command, text=True).strip()


def snapshot(folder):
    """Every file under `folder`, but for git's own."""
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in paths}
