"""What is in a pull request."""

import json
import posixpath
import re
import subprocess
import sys

import pytest

from samebits.base.errors import DoesNotApplyError
from samebits.shipping.pr import release_notes, style
from tests import miniature
from tests.support import git, replace
from tests.unit.pr.names import BRANCH, CROP, NEAREST, PACKAGE

FOREIGN = re.compile(
    r"samebits|overlay|stock|\bpatch|\+det|x86|avx|sse2|_mm_|__builtin|__attribute__|madvise"
    r"|<sys/|unistd|strings\.h|-ffp|copts|#pragma|\bCpu\b|OpCpu",
    re.IGNORECASE,
)


def changed(checkout, branch, kind):
    paths = git(checkout, "diff", "--name-only", f"--diff-filter={kind}", "master", branch).split()
    return {path: git(checkout, "show", f"{branch}:{path}") + "\n" for path in paths}


@pytest.mark.parametrize(("patch", "other"), [(NEAREST, "crop|group"), (CROP, "/resize_")])
def test_a_branch_has_only_its_patch_in_upstreams_style(prepare, checkout, patch, other):
    prepare(patch=patch)
    branch = f"determinism/{patch}"
    assert git(checkout, "rev-parse", f"{branch}^") == git(checkout, "rev-parse", "master")
    added, edited = changed(checkout, branch, "A"), changed(checkout, branch, "M")
    assert [path for path in added | edited if re.search(other, path)] == []
    shown = git(checkout, "show", "--unified=0", "--format=%B", branch)
    new_lines = [line for line in shown.splitlines() if not line.startswith(("-", "@@"))]
    assert [line for line in new_lines if FOREIGN.search(line.replace("CPU", ""))] == []

    build = added.pop(f"{PACKAGE}/BUILD")
    assert 'licenses(["notice"])' in build
    included = set(re.findall(rf'#include "({PACKAGE}/.*)"', "".join((added | edited).values())))
    assert included == {path for path in added if path.endswith(".h")}
    for path, text in added.items():
        assert re.match(r"/\* Copyright 20\d\d The TensorFlow Authors", text)
        assert style.formatted(path, text) == text
        assert f'"{posixpath.relpath(path, PACKAGE)}"' in build

    (op,) = [text for path, text in edited.items() if path.endswith("_op.cc")]
    assert "Unimplemented" not in op
    inserted = re.findall(r"(?s)#if GOOGLE_CUDA \|\|[^\n]*\n( +if .*?)#endif", op)
    assert inserted
    for block in inserted:
        in_a_method = f"class A {{\n  void F() {{\n{block}  }}\n}};\n"
        assert style.formatted("a.cc", in_a_method) == in_a_method

    tests = edited["tensorflow/python/ops/image_grad_d9m_test.py"]
    assert (tests.count("ExceptionsTest"), tests.count("GpuDeterminismTest")) == (1, 1)
    ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--preview", "--select=E,F,W"]
    ruff += ["--line-length=80", "--config=indent-width=2", "-"]
    assert subprocess.run(ruff, input=tests, text=True).returncode == 0
    base = edited.get("tensorflow/python/ops/image_grad_test_base.py", "")
    assert ("if (test.is_built_with_rocm() and\n        config.is_op" in base) == (patch == CROP)
    notes = edited["RELEASE.md"]
    assert notes.index("And one here") < notes.index("* `tf.image.") < notes.index("## Thanks")


def test_the_second_pull_request_builds_on_what_the_first_merged(prepare, checkout):
    prepare()
    git(checkout, "merge", "--quiet", BRANCH)
    replace(checkout / PACKAGE / "gather.h", "The ordered gather", "A reviewer's words")
    git(checkout, "commit", "--all", "--message", "Review")
    assert f"has {NEAREST} already" in prepare(code=1).err

    result = prepare(patch=CROP)
    assert f"Upstream has changed {PACKAGE}/gather.h" in result.err
    assert "another text of tensorflow/core/kernels/deterministic/gather.h" in (
        result.description.read_text()
    )
    edited = changed(checkout, f"determinism/{CROP}", "M")
    assert [path for path in edited if path.startswith(PACKAGE)] == [f"{PACKAGE}/BUILD"]
    names = re.findall(r'name = "(.*)"', edited[f"{PACKAGE}/BUILD"])
    assert len(names) == len(set(names))
    assert set(re.findall(r'":(.*?)"', edited[f"{PACKAGE}/BUILD"])) < set(names)


@pytest.mark.parametrize(
    ("patch", "code", "why"),
    [
        ("resize-bilinear-grad", 1, "already, in TensorFlow 2.7."),
        ("overlay-runtime", 1, "applies only to wheels"),
        ("image-gather", 1, "is shared code"),
        ("resize-nearest", 2, "Did you mean"),
    ],
)
def test_what_upstream_would_not_take_is_refused(prepare, checkout, patch, code, why):
    assert why in prepare(patch=patch, code=code).err
    assert git(checkout, "branch", "--list", "determinism/*") == ""


def test_an_old_line_takes_no_pull_request(samebits, checkout, tmp_path):
    old = miniature.create_for_patching("old", tmp_path / "old")
    result = samebits("pr", "prepare", NEAREST, "--src", old)
    assert (result.code, "is TensorFlow 2.3.4" in result.err) == (2, True)


def test_it_shows_its_anchors_and_reminds_of_the_cla(prepare):
    out = prepare().out
    assert "upstream's text: matched tensorflow/tensorflow@0450e3cb" in out
    assert "CLA as The Sender <sender@example.com>" in out
    assert json.loads(prepare("--json").out)["branch"] == BRANCH


def test_a_note_goes_only_in_the_first_release_and_keeps_line_endings():
    heading = f"### {release_notes.HEADING}"
    notes = f"# Release 3\r\n\r\n{heading}\r\n\r\n## Thanks\r\n"
    assert release_notes.with_note(notes, "A\nnote.") == notes.replace(
        heading, f"{heading}\r\n\r\n* A note."
    )
    for missing in (None, "", f"# Release 3\n\n# Release 2\n\n{heading}\n"):
        with pytest.raises(DoesNotApplyError):
            release_notes.with_note(missing, "A note.")
