"""What is blamed, and what is advised, for journals that are written here."""

import itertools
import json
import tracemalloc

import pytest

from samebits.diagnosing.rerun import events, inquiry, messages
from samebits.diagnosing.rerun.runs import Run
from tests.support import add_gap


def op(name, inputs, outputs, settings=""):
    return [name, "", "train.py:1", "CPU:0", settings, inputs, outputs]


@pytest.fixture
def run(tmp_path):
    numbers = itertools.count()

    def write(*steps, **about):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        lines = (json.dumps([number, step]) + "\n" for number, step in enumerate(steps, 1))
        about = {"kind": "tensorflow", "version": "2.3.4", "is_on": False, "is_ours": False} | about
        texts = {"events": "".join(lines), "notes": json.dumps(about) + "\n"}
        for name, text in {"stdout": "", "stderr": "", **texts}.items():
            (folder / name).write_text(text)
        return Run(folder)

    return write


class Canned:
    def __init__(self, make):
        self.make, self.numbers = make, itertools.count()

    def run(self, watch):
        return self.make(watch, next(self.numbers))


def ask(project, make):
    return inquiry.here(project, Canned(make), lambda _: None, runs=2, steps=None)


def test_a_changed_order_is_no_difference(run):
    ops = [op("Mul", ["a", str(n)], [f"b{n}"]) for n in range(5)]
    assert events.first_cause(run(ops, ops), run(ops, ops[::-1])) is None


@pytest.mark.parametrize(
    ("step", "kind", "blamed"),
    [
        (lambda n: [op("Sum", ["a"], [n]), op("Neg", [n], [n + "-"])], "race", "Sum"),
        # The variable is read, in the journal, before the op whose result was written to it.
        (lambda n: [op("ReadVariableOp", [""], [n + "v"]), op("Sum", ["a"], [n])], "race", "Sum"),
        (lambda n: [op("tf.function", ["a"], [n]), op("Sum", ["ga"], ["g" + n])], "race", "Sum"),
        (
            lambda n: [op("RandomUniform", ["a"], [n], "seed2=0 seed=0")],
            "unseeded-op",
            "RandomUniform",
        ),
        (
            lambda n: [op("IteratorGetNext", [""], [n]), op("Neg", [n], ["c"])],
            "data",
            "IteratorGetNext",
        ),
        (lambda n: [op("Neg", ["a"], ["b"]), op("Mul", ["b", n], [n + "*"])], "python", "Mul"),
        (lambda n: [op("Roll", ["a"], [n], f"shift={n}")], "python", "Roll"),
        (lambda n: [op("Neg", ["a"], ["b"])] * int(n), "python", "Neg"),
    ],
)
def test_the_first_cause_and_not_what_inherits_it(run, step, kind, blamed):
    same = [op("Neg", ["x"], ["y"])]
    cause = events.first_cause(run(same, step("1"), step("3")), run(same, step("2"), step("4")))
    assert (cause.kind, cause.event.op, cause.step) == (kind, blamed, 2)


def test_a_run_that_ends_early_differs(run):
    step = [op("Neg", ["x"], ["y"])]
    assert events.first_cause(run(step), run(step, step)).step == 2


def test_comparing_takes_no_more_memory_for_ten_times_the_steps(run):
    def peak(steps):
        runs = [run(*([op("Neg", [f"{n}"], [f"-{n}"])] for n in range(steps))) for _ in range(2)]
        tracemalloc.start()
        assert events.first_cause(*runs) is None
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(5000) < 1.5 * peak(500)


def test_a_difference_that_vanishes_under_watching_gets_no_cause(run, project):
    def make(watch, number):
        return run([op("tf.function", ["a"], ["b" if watch.close else f"{number}"])], is_on=True)

    answer = ask(project, make)
    assert (answer.repeats, answer.diagnosis.vanished, answer.remedy) == (False, True, None)
    assert [*messages.details(answer)][-1].endswith("vanished once each op was watched")


def test_a_changed_argument_is_blamed_though_a_later_call_has_the_usual_one(run):
    one = [op("tf.function", ["rate"], [name]) for name in "ab"]
    other = [op("tf.function", ["other rate"], ["c"]), op("tf.function", ["rate"], ["d"])]
    assert events.first_cause(run(one), run(other)).kind == "python"


@pytest.mark.parametrize(
    ("name", "about", "advice"),
    [
        (
            "CropAndResizeGradImage",
            {"is_on": True},
            "The crop-and-resize-grad patch fixes this: "
            "install the add-on that `make addon TF=2.3.4` builds",
        ),
        (
            "CropAndResizeGradImage",
            {"is_ours": True},
            "Set TF_DETERMINISTIC_OPS=1",
        ),
        ("AddN", {"is_ours": True, "skipped": ["add-n"]}, "Remove add-n from TF_DETERMINISM_SKIP"),
        (
            "ResizeBilinearGrad",
            {"version": "2.9.0"},
            "Set TF_DETERMINISTIC_OPS=1",
        ),
        (
            "Conv2DBackpropFilter",
            {"version": "2.6.5", "is_on": True},
            "The cudnn-settings patch fixes this: "
            "install the add-on that `make addon TF=2.6.5` builds",
        ),
        ("Qr", {}, "No fix is known. This op is nondeterministic on the GPU"),
        ("MyOp", {"is_on": True}, "No fix is known"),
        ("MyOp", {"is_on": True, "version": "1.4.0"}, "No fix is known"),
    ],
)
def test_the_remedy_comes_from_the_manifests(run, project, name, about, advice):
    add_gap(project)
    assert ask(project, lambda _, n: run([op(name, ["a"], [str(n)])], **about)).remedy == advice
