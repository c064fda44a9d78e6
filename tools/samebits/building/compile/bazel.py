"""Runs Bazel, through bazelisk, on a workspace of links."""

import re
import shutil
import zipfile
from pathlib import Path

from samebits.base import files, process, progress
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.bazelisk import bazelisk
from samebits.base.toolchain.lock import read_lock
from samebits.building.compile.flags import BazelFlags
from samebits.building.render.patch_set import PatchSet
from samebits.model.release.layout import Layout

_FRAMEWORK = "libtensorflow_framework.so"
_TALLY = re.compile(r"^INFO: (\d+ process.*)", re.MULTILINE)


def install_tools(project: Project, cache: Cache, patch_set: PatchSet) -> dict[str, Path]:
    """By name: bazelisk, and the prefixes of Bazel and of each toolchain."""
    locks = [read_lock(project, "bazel"), *patch_set.toolchains]
    launcher = bazelisk(project, cache)
    return {"bazelisk": launcher, **{lock.name: conda.install(lock, cache) for lock in locks}}


def compile_library(
    project: Project,
    cache: Cache,
    key: str,
    patch_set: PatchSet,
    tree: Path,
    stock_wheel: Path,
    flags: BazelFlags,
) -> Path:
    """The caller must hold the lock of `key` until it has read the result."""
    tools = install_tools(project, cache, patch_set)
    links = {
        "tensorflow": tree / "tensorflow",
        "stock": framework(cache, key, stock_wheel).parent,
        **{lock.name: tools[lock.name] for lock in patch_set.toolchains},
    }

    workspace = cache.path("workspaces", key)
    files.remove(workspace)
    files.write_all(workspace, patch_set.workspace)
    for name, target in links.items():
        (workspace / name).symlink_to(target)

    # conda's Bazel finds its helpers only under its own prefix, and crashes on other JVMs.
    bazel = tools["bazel"]
    startup = [f"--output_user_root={bazel}/share/bazel", f"--server_javabase={bazel}/lib/jvm"]
    startup += [f"--output_base={cache.path('bazel', key)}"]
    startup += ["--nosystem_rc", "--nohome_rc", "--bazelrc=bazelrc", *flags.startup]
    is_remote = any(flag.startswith("--remote_executor") for flag in flags.build)
    # With the disk cache, going back to an earlier set of patches compiles nothing. Nor does
    # another wheel of this release, if its headers are the same.
    actions = cache.path("bazel", f"actions-{patch_set.release.version}-all")
    build = [f"--disk_cache={actions}"]
    # Bazel leaves cached objects in the cache, which may since have been dropped or changed.
    build += ["--experimental_remote_cache_eviction_retries=2"]
    build += ["--define=toolchain=whole"] if is_remote else []
    log = cache.log(f"bazel-{key}")
    with progress.step("Compiling the CPU and CUDA kernels"):
        process.run(
            [tools["bazelisk"], *startup, "build", *build, *flags.build, "//:samebits"],
            cwd=workspace,
            env={
                **process.environment_without("BAZEL", "JAVA_", "_JAVA_", "JDK_", "LD_"),
                "USE_BAZEL_VERSION": str(bazel / "bin" / "bazel-real"),
                "BAZELISK_HOME": str(cache.path("bazel", f"bazelisk-{key}")),
            },
            log=log,
            failure="Bazel could not build the kernels.",
        )
    # It says whether a remote cache was hit.
    if flags != BazelFlags() and (tally := _TALLY.search(log.read_text())):
        progress.say(f"  Bazel: {tally[1]}")
    return workspace / "bazel-bin" / "libsamebits.so"


def framework(cache: Cache, key: str, wheel: Path) -> Path:
    """The linker records the name inside it, so one file name serves every release."""

    def extract(folder: Path) -> None:
        with (
            zipfile.ZipFile(wheel) as archive,
            archive.open(Layout.of(wheel).framework) as member,
            (folder / _FRAMEWORK).open("wb") as target,
        ):
            shutil.copyfileobj(member, target)

    folder = cache.entry("frameworks", key, extract, lambda at: (at / _FRAMEWORK).is_file())
    return folder / _FRAMEWORK
