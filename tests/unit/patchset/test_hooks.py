import pytest

from samebits.base import files
from samebits.building.render.patch_set import render_patch_set
from samebits.model.patchset.parts import RUNTIME
from samebits.model.release.table import resolve

HOOK = {
    "file": '"tensorflow/python/framework/random_seed.py"',
    "function": '"get_seed"',
    "call": '"team.log( op_seed, )"',
}


@pytest.fixture
def check(samebits, cached_miniature, tmp_path):
    def run(**keys):
        head = 'format = 1\ntitle = "T"\nwhy = "W"\nrequires = ["overlay-runtime"]\n'
        head += f'[[files]]\ninto = "{RUNTIME}"\ntemplates = ["team.py"]\n[[hooks]]\n'
        hook = "".join(f"{key} = {value}\n" for key, value in (HOOK | keys).items())
        texts = {"patch.toml": head + hook, "team.py": "def log(seed):\n    pass\n"}
        files.write_all(tmp_path / "team", texts)
        return samebits("patches", "check", "--tf", "2.3", "--patches", tmp_path / "team")

    return run


def test_a_private_hook_is_tried_on_the_wheel(check):
    result = check()
    assert result.code == 0, result.err
    assert "random_seed.py: team.log( op_seed, ) before get_seed" in result.out


@pytest.mark.parametrize(
    ("keys", "code", "message"),
    [
        ({"function": '"get_seeds"'}, 1, "Closest, line 1: get_seed"),
        ({"file": '"tensorflow/python/gone.py"'}, 1, "no such file for the hook on get_seed"),
        ({"call": '"team.log(seed)"'}, 1, "has no parameter seed. It has op_seed"),
        ({"call": '"team.log(result)"'}, 1, "has no parameter result"),
        ({"sets": '["seed"]'}, 1, "has no parameter seed"),
        ({"call": '"tean.log(op_seed)"'}, 1, "the runtime has no module tean"),
        ({"call": '"team.logs(op_seed)"'}, 1, "team.logs"),
        ({"call": '"team.log(op_seed + 1)"'}, 2, "a call with plain names"),
        ({"call": '"log(op_seed)"'}, 2, "a call with plain names"),
        ({"file": '"keras/backend.py"'}, 2, "a Python file under tensorflow/"),
        ({"when": '"instead"', "sets": '["op_seed"]'}, 2, "omit 'sets'"),
        ({"when": '"after"', "sets": '["op_seed"]'}, 2, "can set only 'result'"),
    ],
)
def test_a_mistake_is_found_without_a_build(check, keys, code, message):
    result = check(**keys)
    assert (result.code, message in result.err) == (code, True), result.err


def test_a_source_build_gets_all_but_the_overrides_of_its_own_kernels(project):
    release = resolve(project, "2.3")
    whole = {patch.name: patch for patch in render_patch_set(project, release).patches}
    built_in = ["kernel-primitives", "sparse-dense-matmul", "add-n"]
    left = {patch.name: patch for patch in render_patch_set(project, release, built_in).patches}
    assert [name for name in whole if left[name] != whole[name]] == built_in[1:]
    assert left["add-n"].files == {}
    # Another patch calls its kernel.
    (gone,) = whole["sparse-dense-matmul"].files.keys() - left["sparse-dense-matmul"].files.keys()
    assert gone.endswith("_overrides.cc")
    assert [*left["add-n"].appended.values()] == ["BUILT_IN['add-n'] = ('AddN',)\n"]
