import pytest

from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.model.cases import shapes
from samebits.model.patchset.series import patches_for
from samebits.model.release.table import resolve
from samebits.validating.bench import memory_floor
from tests.support import NEWEST, replace


def shapes_on(line, project=None):
    project = project or Project.own()
    release = resolve(project, line)
    patches = patches_for(project, release)
    ops = {op for patch in patches for op in patch.manifest.ops}
    return shapes.of_patches(patches, release), ops


@pytest.mark.parametrize("line", ["1.14", "2.3", NEWEST])
def test_every_patched_op_has_shapes_and_no_other_op_has(line):
    found, ops = shapes_on(line)
    timed = {shape.declared.op for shape in found}
    # The scatters share one kernel, and tf.raw_ops cannot run the other two.
    untimed = {op for op in ops - timed if "Scatter" not in op}
    assert timed <= ops
    assert untimed <= {"AdjustContrast", "ResamplerGrad"}


def size(shape, scale):
    return sum(tensor.nbytes for tensor in memory_floor.inputs(shape, shape.arguments(scale)))


def test_ten_times_a_shape_is_up_to_ten_times_its_input():
    tiny = [s for line in ("1.14", "2.3") for s in shapes_on(line)[0] if s.name == "tiny"]
    # Some inputs, such as a filter, stay as they are.
    assert [s.id for s in tiny if not 5 < size(s, 10) / size(s, 1) <= 10] == []


def test_every_shape_can_be_scaled_down():
    every = {shape.id: shape for line in ("1.14", "2.3") for shape in shapes_on(line)[0]}
    assert all(size(shape, shapes.SMALL) > 0 for shape in every.values())


def test_the_floor_leaves_out_a_tensor_that_only_gives_its_shape():
    (shape,) = (s for s in shapes_on("2.3")[0] if s.id == "ResizeBilinearGrad/tiny")
    assert [tensor.shape for tensor in memory_floor.inputs(shape, shape.arguments())] == [
        (1, 4, 4, 4)
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('grows = ["batch"]', 'grows = ["bach"]', "needs a whole 'bach'"),
        ("{ batch = 2,", "{ batch = 2.5,", "needs a whole 'batch'"),
        ('headline = ["doubled"]', 'headline = ["double"]', "not one of the 'shapes'"),
        ("shapes.tiny", 'shapes."a/b"', "is not one word"),
    ],
)
def test_a_wrong_declaration_is_named(project, old, new, message):
    replace(project.patches / "resize-nearest-grad/cases.toml", old, new)
    with pytest.raises(InputError, match=f"cases.toml.*{message}"):
        shapes_on("2.3", project)
