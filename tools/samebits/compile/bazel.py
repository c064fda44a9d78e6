"""Runs Bazel, through bazelisk, on a workspace of links."""

import shutil
import zipfile
from pathlib import Path

from samebits import files, process, progress
from samebits.cache import Cache
from samebits.project import Project
from samebits.render.patch_set import PatchSet
from samebits.toolchain import conda
from samebits.toolchain.bazelisk import bazelisk
from samebits.toolchain.lock import read_lock

_FRAMEWORK = "libtensorflow_framework.so.2"


def compile_library(
    project: Project, cache: Cache, patch_set: PatchSet, tree: Path, stock_wheel: Path
) -> Path:
    """The caller must hold the release's lock until it has read the result."""
    key = patch_set.release.key
    launcher = bazelisk(project, cache)
    bazel_lock = read_lock(project, "bazel")
    bazel = conda.install(bazel_lock, cache)
    links = {
        "tensorflow": tree / "tensorflow",
        "toolchain": conda.install(patch_set.compilers, cache),
        "stock": cache.entry("frameworks", key, lambda to: _extract_framework(stock_wheel, to)),
    }

    workspace = cache.path("workspaces", key)
    files.remove(workspace)
    files.write_all(workspace, patch_set.workspace)
    for name, target in links.items():
        (workspace / name).symlink_to(target)

    # conda's Bazel finds its helpers only under its own prefix, and crashes on other JVMs.
    startup = [f"--output_user_root={bazel}/share/bazel", f"--server_javabase={bazel}/lib/jvm"]
    startup += [f"--output_base={cache.path('bazel', key)}"]
    startup += ["--nosystem_rc", "--nohome_rc", "--bazelrc=bazelrc"]
    with progress.step("Compiling the CPU and CUDA kernels"):
        process.run(
            [launcher, *startup, "build", "//:samebits"],
            cwd=workspace,
            env={
                **process.environment_without("BAZEL", "JAVA_", "_JAVA_", "JDK_", "LD_"),
                "USE_BAZEL_VERSION": str(bazel / "bin" / "bazel-real"),
                "BAZELISK_HOME": str(cache.path("bazel", f"bazelisk-{key}")),
            },
            log=cache.log(f"bazel-{key}"),
            failure="Bazel could not build the kernels.",
        )
    return workspace / "bazel-bin" / "libsamebits.so"


def _extract_framework(wheel: Path, folder: Path) -> None:
    with (
        zipfile.ZipFile(wheel) as archive,
        archive.open(f"tensorflow/{_FRAMEWORK}") as member,
        (folder / _FRAMEWORK).open("wb") as target,
    ):
        shutil.copyfileobj(member, target)
