"""What a miniature builds with. A real checkout finds these on the machine, or downloads them."""

import shlex
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

from samebits.base import digests, files
from samebits.base.toolchain import conda
from samebits.base.toolchain.lock import read_lock

_GCC = "bin/x86_64-conda-linux-gnu-gcc"
_CUDA_HEADERS = "tensorflow/include/third_party/gpus/cuda/include"
_FROM_THE_WHEEL = ("tensorflow/include/", "tensorflow/libtensorflow_framework.so.2")

# conda's Bazel finds its helpers only under its own prefix, and crashes on other JVMs.
_LAUNCHER = """\
#!/bin/sh
prefix={prefix}
unset JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS LD_LIBRARY_PATH
[ "$1" = --version ] ||
  set -- --output_user_root="$prefix/share/bazel" --server_javabase="$prefix/lib/jvm" "$@"
exec "$prefix/bin/bazel-real" "$@"
"""


@dataclass(frozen=True)
class Tools:
    compilers: Path
    clang: Path | None
    # Holds `bazel`, `specs`, a CUDA toolkit in `cuda`, and parts of the wheel in `tensorflow`.
    root: Path

    @classmethod
    def install(cls, project, cache, layout, wheel):
        def prefix(name):
            return conda.install(read_lock(project, name), cache)

        bazel, compilers = prefix("bazel"), prefix("compilers")

        def fill(folder):
            files.write_all(folder, {"bazel": _LAUNCHER.format(prefix=shlex.quote(str(bazel)))})
            (folder / "bazel").chmod(0o755)
            # conda's specs put its own folder on the run path. The built-in ones do not.
            specs = subprocess.check_output([compilers / _GCC, "-dumpspecs"])
            (folder / "specs").write_bytes(specs)
            _lay_out_toolkit(compilers, folder / "cuda")
            _unpack(wheel, compilers, folder)

        inputs = [bazel.name, compilers.name, wheel.name, digests.of_file(Path(__file__))]
        name = f"miniature-{layout.version}-{digests.of_value(inputs)[:12]}"
        clang = prefix("clang") if layout.compiler == "clang" else None
        return cls(compilers, clang, cache.entry("toolchains", name, fill))


def _lay_out_toolkit(compilers, folder):
    """As NVIDIA's installer does, which is the only way that clang knows."""
    links = {f"bin/{name}": f"bin/{name}" for name in ("nvcc", "ptxas", "fatbinary")}
    links |= {"bin/gcc": _GCC, "nvvm": "nvvm", "lib64": "targets/x86_64-linux/lib"}
    for header in (compilers / "targets/x86_64-linux/include").iterdir():
        links[f"include/{header.name}"] = header
    # clang includes this one whether or not cuRAND is installed.
    files.write_all(folder, {"include/curand_mtgp32_kernel.h": ""})
    (folder / "bin").mkdir()
    for name, target in links.items():
        (folder / name).symlink_to(compilers / target)


def _unpack(wheel, compilers, folder):
    """The CUDA headers must be those of the toolkit that compiles, and not the wheel's."""
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if name.startswith(_FROM_THE_WHEEL) and not name.startswith(_CUDA_HEADERS):
                archive.extract(name, folder)
    (folder / _CUDA_HEADERS).parent.mkdir(parents=True, exist_ok=True)
    (folder / _CUDA_HEADERS).symlink_to(compilers / "targets/x86_64-linux/include")
