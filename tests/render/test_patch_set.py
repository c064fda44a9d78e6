import pytest
from packaging.version import Version

from samebits.errors import InputError
from samebits.release.table import resolve
from samebits.render.patch_set import render_patch_set
from tests.support import replace

OVERLAY = "tensorflow/core/kernels/deterministic/overlay"


def render(project, version="2.3"):
    return render_patch_set(project, resolve(project, version))


@pytest.mark.parametrize(
    ("version", "file", "present", "absent"),
    [
        ("2.3", "switch_kernel.cc", "getenv", "OpDeterminismRequired"),
        ("2.21", "switch_kernel.cc", "OpDeterminismRequired", "getenv"),
        ("2.21", "registry.cc", "unique_ptr", "GlobalKernelRegistry"),
        ("2.22", "registry.cc", "GlobalKernelRegistry", "unique_ptr"),
    ],
)
def test_one_template_serves_each_line(project, version, file, present, absent):
    (runtime,) = [p for p in render(project, version).patches if p.name == "overlay-runtime"]
    assert present in runtime.files[f"{OVERLAY}/{file}"]
    assert absent not in runtime.files[f"{OVERLAY}/{file}"]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("templates/kernels/gather.h", "0.5f", "0.25f"),
        ("patches/overlay-runtime/patch.toml", "on_import()", "on_import(1)"),
        ("patches/releases.toml", "protobuf<3.21", "protobuf<3.20"),
        ("build/bazel/rules.bzl", "-O2", "-O3"),
        ("build/locks/compilers.toml", "cuda-nvcc-12.1", "cuda-nvcc-12.2"),
    ],
)
def test_a_changed_input_never_keeps_the_name(project, path, old, new):
    locked = render(project)
    replace(project.root / path, old, new)
    edited = render(project)
    assert edited.version.startswith(f"{locked.version}.edited.")
    assert str(Version(edited.version)) == edited.version


def test_a_change_leaves_the_lines_that_it_does_not_reach(project):
    replace(project.templates / "kernels/overlay/resize_bilinear_grad.cu", "GPU entry", "entry")
    assert not render(project, "2.3").is_locked
    assert render(project, "2.21").is_locked


def test_files_saved_on_windows_give_the_same_patch_set(project):
    for path in [path for path in project.root.rglob("*.*") if path.suffix != ".pyc"]:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert render(project).is_locked


@pytest.mark.parametrize("mistake", ["{{ release.regsitry }}", "{% if %}"])
def test_a_mistake_in_a_template_names_its_line(project, mistake):
    (project.templates / "kernels/overlay/registry.cc.j2").write_text(f"\n\n{mistake}\n")
    with pytest.raises(InputError, match=r"registry\.cc\.j2:3: "):
        render(project)


def test_a_missing_template_names_its_manifest(project):
    (project.templates / "kernels/gpu.h").unlink()
    with pytest.raises(InputError, match=r"patch\.toml: 'files\[0\]\.templates' names kernels/gpu"):
        render(project)
