import re
import shutil

import pytest
from packaging.version import Version

from samebits.base.errors import InputError
from samebits.building.render.patch import render_patches
from samebits.building.render.patch_set import render_patch_set
from samebits.model.release.table import resolve
from tests.support import replace

PACKAGE = "tensorflow/core/kernels/deterministic"


def render(project, version="2.3"):
    return render_patch_set(project, resolve(project, version))


@pytest.mark.parametrize(
    ("version", "file", "present", "absent"),
    [
        ("2.3", "ops/determinism.h", "getenv", "util/determinism.h"),
        ("2.21", "ops/determinism.h", "util/determinism.h", "getenv"),
        ("2.21", "overlay/registry.cc", "unique_ptr", "GlobalKernelRegistry"),
        ("2.22", "overlay/registry.cc", "GlobalKernelRegistry", "unique_ptr"),
    ],
)
def test_one_template_serves_each_line(project, version, file, present, absent):
    files = {path: text for p in render(project, version).patches for path, text in p.files.items()}
    assert present in files[f"{PACKAGE}/{file}"]
    assert absent not in files[f"{PACKAGE}/{file}"]


def test_the_routes_differ_only_in_glue(project):
    both = {patch.name for patch in render_patches(project, resolve(project, "2.3"), "source")}
    overlay, source = (
        {
            path.removeprefix(f"{PACKAGE}/").replace(".cu.cc", ".cu"): text
            for patch in render_patches(project, resolve(project, "2.3"), route)
            if patch.name in both
            for path, text in patch.files.items()
        }
        for route in ("overlay", "source")
    )
    glue = {path for path in source if source[path] != overlay.get(path)}
    assert glue == {"BUILD", "ops/gpu_entry.h", "ops/op_devices.cc", "ops/op_types.h"}
    assert all(re.match("overlay/|.*py$", path) for path in overlay.keys() - source.keys())
    assert [path for path, text in source.items() if "samebits" in text.lower()] == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("templates/lib/image-gather/gather.h", "0.5f", "0.25f"),
        ("templates/lib/overlay-runtime/patch.toml", "_samebits()", "_samebits(1)"),
        ("patches/stateful-random/patch.toml", "on_finished(graph)", "on_finished(self)"),
        ("templates/addon/loader.py", "Starts", "Runs"),
        ("build/releases.toml", "protobuf<3.21", "protobuf<3.20"),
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
    replace(project.patches / "resize-bilinear-grad/resize_bilinear_grad.cu", "GPU entry", "entry")
    assert not render(project, "2.3").is_locked
    assert render(project, "2.21").is_locked


def test_files_saved_on_windows_give_the_same_patch_set(project):
    for path in [path for path in project.root.rglob("*.*") if path.suffix != ".pyc"]:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert render(project).is_locked


@pytest.mark.parametrize(
    "mistake", ["{{ release.regsitry }}", "{% if %}", "{{ release.line > 2.6 }}"]
)
def test_a_mistake_in_a_template_names_its_line(project, mistake):
    (project.libraries / "overlay-runtime/registry.cc.j2").write_text(f"\n\n{mistake}\n")
    with pytest.raises(InputError, match=r"registry\.cc\.j2:3: "):
        render(project)


def test_a_missing_template_names_its_manifest(project):
    (project.libraries / "kernel-primitives/gpu.h").unlink()
    with pytest.raises(InputError, match=r"patch\.toml: 'files\[0\]\.templates' names gpu"):
        render(project)


@pytest.mark.parametrize(
    ("version", "needed"),
    [
        ("1.14", {"DETERMINISTIC", "USE_AUTOTUNE"}),
        ("2.0", {"DETERMINISTIC", "USE_AUTOTUNE"}),
        ("2.4", {"USE_AUTOTUNE"}),
        ("2.5", {"USE_FRONTEND", "USE_AUTOTUNE"}),
        ("2.7", {"USE_FRONTEND", "USE_AUTOTUNE"}),
        ("2.8", set()),
    ],
)
def test_each_line_gets_the_variables_that_its_cudnn_needs(project, version, needed):
    patches = render_patches(project, resolve(project, version), "overlay")
    inserted = "".join(edit.insert for patch in patches for edit in patch.edits)
    assert set(re.findall(r'CUDNN\["TF_CUDNN_(\w+)"\] = "1"', inserted)) == needed


def test_a_group_of_files_may_serve_only_some_lines(project):
    def has_markers(version):
        patches = render_patches(project, resolve(project, version), "overlay")
        return any(path.endswith("marker.cc") for patch in patches for path in patch.files)

    assert (has_markers("2.2"), has_markers("2.3")) == (False, True)


def test_one_override_gives_each_route_its_form(project):
    shutil.rmtree(project.patches / "dilation-grad/upstream")
    table = '[pull_request]\ntitle = "T"\nproblem = "P"\napproach = "A"\n[stock]'
    replace(project.patches / "dilation-grad/patch.toml", "[stock]", table)
    release = resolve(project, "2.21")
    overlay, source, upstream = (
        next(p for p in render_patches(project, release, route) if p.name == "dilation-grad")
        for route in ("overlay", "source", "upstream")
    )
    registration = overlay.files[f"{PACKAGE}/overlay/dilation_grad_overrides.cc"]
    assert re.findall(r'KernelOverride \w+\("(\w+)"', registration) == list(overlay.ops)
    assert 'if (!IsFloating(node, "T")) return nullptr;' in registration
    assert overlay.edits == ()

    build, include, call, _ = source.edits
    assert build.deps == (f"//{PACKAGE}:dilation_grad",)
    assert f'#include "{PACKAGE}/ops/dilation_grad_op.h"' in include.insert
    assert call.needs == ("context", "strides_", "rates_", "padding_")
    assert call.insert.startswith(
        "#if !defined(IS_MOBILE_PLATFORM)\nif (OpDeterminismRequired() &&\n    DataTypeIsFloating("
    )
    assert upstream.edits[2].insert.startswith(
        "#if GOOGLE_CUDA || TENSORFLOW_USE_ROCM\nif (std::is_same<Device, GPUDevice>::value && "
    )


def test_ops_that_share_a_file_include_their_header_once(project):
    patches = render_patches(project, resolve(project, "2.21"), "source")
    (patch,) = (one for one in patches if one.name == "bincount")
    assert sum("bincount_op.h" in edit.insert for edit in patch.edits) == 1
