"""For tests that build nothing: only the words by which each generation is told."""

import sys
from pathlib import Path

from packaging.version import Version

from samebits.base import files
from samebits.base.project import Project
from samebits.building.compile.flags import BazelFlags
from samebits.building.source.order import Order
from samebits.model.release.table import release_of

PACKAGING = "tensorflow/tools/pip_package"

SCRIPT = {
    ".bazelversion": "3.1.0\n",
    ".bazelrc": "build:cuda --define=using_cuda=true\n",
    f"{PACKAGING}/BUILD": 'sh_binary(name = "build_pip_package")\n',
}
HERMETIC = {
    ".bazelversion": "6.5.0\n",
    ".bazelrc": (
        'build:cuda --repo_env=HERMETIC_CUDA_VERSION="12.5.1"\n'
        "build:cuda_clang --config=cuda\n"
        "build:cuda_nvcc --config=cuda\n"
        "common:cuda_wheel --define=links_cuda=false\n"
    ),
    "requirements_lock_3_11.txt": "",
    f"{PACKAGING}/BUILD": 'py_binary(name = "build_pip_package_py")\ntf_wheel(name = "wheel")\n',
    f"{PACKAGING}/utils/tf_wheel.bzl": 'house = ctx.actions.declare_directory("wheel_house")\n',
}
NAMED = HERMETIC | {
    ".bazelrc": HERMETIC[".bazelrc"] + "common --repo_env USE_HERMETIC_CC_TOOLCHAIN=1\n",
    f"{PACKAGING}/utils/tf_wheel.bzl": "wheel = ctx.actions.declare_file(name)\n",
}


def outline(folder, texts, version, flags=None):
    """Writes `texts` as a checkout under `folder`, and returns an order for it."""
    files.write_all(folder / "tree", texts)
    return Order(
        key="outline",
        tree=folder / "tree",
        release=release_of(Project.own(), Version(version)),
        label="det.2.src",
        python=Path(sys.executable),
        python_version="3.11",
        kernels=(),
        flags=flags or BazelFlags(),
    )
