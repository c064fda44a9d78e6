import pytest

MODULES = {
    "tensorflow.__init__": "",
    "tensorflow.compat.v1.__init__": "",
    "tensorflow.compat.v1.config.experimental": "",
    "tensorflow.python.eager.context": "class Context:\n def ensure_initialized(self): return 1",
    "tensorflow.python.framework.config": """
        def enable_op_determinism(): pass
        def disable_op_determinism(): pass
    """,
    "tensorflow.python.client.session": """
        class BaseSession:
            def _do_call(self): return 2
            def _make_callable_from_options(self): return 3
    """,
}


@pytest.fixture
def tensorflow(modules):
    for name, text in MODULES.items():
        modules.write(name, text)
    return modules.load("tensorflow")


def test_a_hook_with_no_target_leaves_stock_until_determinism_is_asked_for(
    modules, tensorflow, monkeypatch, caplog
):
    runtime = modules.load("runtime")
    missing = runtime.hooks.Hook("tensorflow.python.gone", "function", "settings.check")
    runtime.contents.HOOKS.append(missing)
    runtime.start()
    session = tensorflow.python.client.session.BaseSession()
    context = tensorflow.python.eager.context.Context()
    ops = [context.ensure_initialized, session._do_call, session._make_callable_from_options]
    assert ([op() for op in ops], caplog.text) == ([1, 2, 3], "")

    monkeypatch.setenv("TF_DETERMINISTIC_OPS", "1")
    for action in [
        *ops,
        tensorflow.determinism.enable,
        tensorflow.python.framework.config.enable_op_determinism,
        modules.load("tensorflow.compat.v1").determinism.enable,
        modules.load("tensorflow.compat.v1.config.experimental").enable_op_determinism,
    ]:
        with pytest.raises(RuntimeError, match=r"has no tensorflow\.python\.gone\.function"):
            action()
    tensorflow.python.framework.config.disable_op_determinism()
    assert [op() for op in ops] == [1, 2, 3]


def test_where_even_the_first_op_cannot_be_hooked_it_warns_at_once(modules, tensorflow, caplog):
    modules.write("tensorflow.python.eager.context", "")
    modules.load("runtime.refusal").refuse("a cause. A remedy")
    assert "did not load: a cause. A remedy, or turn determinism off." in caplog.text
