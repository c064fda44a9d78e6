"""Finds the CUDA toolkit and the compiler that a checkout would take from this machine."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from samebits.base import process
from samebits.base.errors import ToolError
from samebits.building.source.order import Order
from samebits.building.source.traits import Traits, read

GCC_VARIABLE = "GCC_HOST_COMPILER_PATH"
CLANG_VARIABLE = "CLANG_CUDA_COMPILER_PATH"

_CUDA_FINDERS = ("third_party", "third_party/xla/third_party/tsl/third_party")
_FALSE = ("0", "f", "false", "n", "no")  # As ./configure reads them.


@dataclass(frozen=True)
class Compiler:
    path: Path
    # The major version, or None for clang.
    gcc: int | None
    glibc: Version | None


@dataclass(frozen=True)
class Toolkit:
    root: Path
    version: Version
    newest_gcc: int | None

    def takes(self, compiler: Compiler) -> bool:
        return not (compiler.gcc and self.newest_gcc and compiler.gcc > self.newest_gcc)


@dataclass(frozen=True)
class Host:
    """What is None is either not needed, or explained in `failures`."""

    toolkit: Toolkit | None = None
    compiler: Compiler | None = None
    failures: tuple[str, ...] = ()


def wants_cuda(user: Mapping[str, str]) -> bool:
    return _switch(user, "TF_NEED_CUDA", default=True)


def wants_clang(traits: Traits, user: Mapping[str, str]) -> bool:
    """Whether clang, and not nvcc, compiles the device code."""
    return _switch(user, "TF_CUDA_CLANG", default=not traits.needs_configure)


def survey(order: Order, traits: Traits, user: Mapping[str, str], log: Path) -> Host:
    toolkit, compiler, failures = None, None, []
    if traits.needs_configure and wants_cuda(user):
        try:
            toolkit = _find_toolkit(order, user, log)
        except ToolError as error:
            failures.append(str(error))
    if not traits.hermetic_compiler:
        try:
            compiler = _find_compiler(traits, toolkit, user, log)
        except ToolError as error:
            failures.append(str(error))
    return Host(toolkit, compiler, tuple(failures))


def _switch(user: Mapping[str, str], name: str, default: bool) -> bool:
    return user[name].strip().lower() not in _FALSE if user.get(name) else default


def _find_toolkit(order: Order, user: Mapping[str, str], log: Path) -> Toolkit:
    """Asks the script that ./configure asks, so that the two cannot disagree."""
    finders = [order.tree / folder / "gpus/find_cuda_config.py" for folder in _CUDA_FINDERS]
    answer = process.run(
        [order.python, "-I", next(filter(Path.exists, finders), finders[0]), "cuda", "cudnn"],
        env=user,
        log=log.with_stem(f"{log.stem}-cuda"),
        failure=f"TensorFlow {order.release.version} needs a CUDA toolkit and cuDNN.",
        remedy="Install them, and list their folders in TF_CUDA_PATHS, separated by commas.",
    )
    found = dict(re.findall(r"(?m)^(\w+): (.*)", answer))
    # nvcc refuses a newer GCC by an #error in this header.
    header = read(Path(found["cuda_include_dir"]), "crt/host_config.h")
    limit = re.search(r"#\s*if __GNUC__ > (\d+)", header)
    return Toolkit(
        Path(found["cuda_toolkit_path"]),
        Version(found["cuda_version"]),
        int(limit[1]) if limit else None,
    )


def _find_compiler(
    traits: Traits, toolkit: Toolkit | None, user: Mapping[str, str], log: Path
) -> Compiler:
    """The user's choice, or else a GCC that the toolkit takes, or else the usual one."""

    def ask(names: Sequence[str]) -> Iterator[Compiler]:
        paths = (shutil.which(name, path=user.get("PATH")) for name in names)
        return (_ask_compiler(Path(path).absolute(), user, log) for path in paths if path)

    # Hermetic CUDA has clang for its host compiler even under nvcc.
    is_clang = wants_clang(traits, user) or not traits.needs_configure
    variable, usual = (CLANG_VARIABLE, "clang") if is_clang else (GCC_VARIABLE, "gcc")
    if toolkit and toolkit.newest_gcc and not is_clang and not user.get(variable):
        # A link in the toolkit is the customary way to give nvcc an older GCC.
        linked = (toolkit.root / "bin" / "gcc").resolve()
        numbered = (f"gcc-{major}" for major in range(toolkit.newest_gcc, 4, -1))
        for compiler in ask([str(linked), usual, *numbered]):
            if toolkit.takes(compiler):
                return compiler

    name = user.get(variable) or usual
    for compiler in ask([name]):
        return compiler
    raise ToolError(f"Cannot find the compiler {name}.", f"Install it, or set {variable}.")


def _ask_compiler(path: Path, user: Mapping[str, str], log: Path) -> Compiler:
    """Its glibc is that of its own headers, which need not be the machine's."""
    answer = process.run(
        [path, "-E", "-dM", "-xc++", "-include", "limits.h", "/dev/null"],
        env=user,
        log=log.with_stem(f"{log.stem}-compiler"),
        failure=f"{path} cannot compile C++.",
        remedy="Install its C++ package, and the C library's headers.",
    )
    macros = dict(re.findall(r"(?m)^#define (\w+) (\d+)$", answer))
    return Compiler(
        path,
        int(macros["__GNUC__"]) if "__GNUC__" in macros and "__clang__" not in macros else None,
        Version(f"2.{macros['__GLIBC_MINOR__']}") if "__GLIBC_MINOR__" in macros else None,
    )
