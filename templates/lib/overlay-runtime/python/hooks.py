"""Makes TensorFlow's Python functions call ours.

A function is changed in place, since by now it has other names: in the public API, in decorators
and in registries. It gets new code with the same signature, which calls the hooks and a copy of the
old function. No frame of ours is on the stack while that copy runs, so errors still name the
user's line as the place where an op was made.
"""

import ast
import functools
import importlib
import inspect
import itertools
import sys
from types import CodeType, FunctionType
from typing import Any, Callable, Dict, Iterable, Iterator, List, NamedTuple, Sequence, Tuple

_ENCLOSED = """
def enclose({free}):
  def {name}{signature}:
    {body}
  return {name}
"""
_PASSED: Dict[Any, str] = {
    inspect.Parameter.VAR_POSITIONAL: "*{0}",
    inspect.Parameter.KEYWORD_ONLY: "{0}={0}",
    inspect.Parameter.VAR_KEYWORD: "**{0}",
}

_numbers = itertools.count()


class Hook(NamedTuple):
    """One of a manifest's [[hooks]]. docs/patches.md explains the fields."""

    module: str
    function: str
    call: str
    arguments: Tuple[str, ...] = ()
    when: str = "before"
    sets: Tuple[str, ...] = ()


class MissingTargetError(Exception):
    def __init__(self, hook: Hook, what: str = "") -> None:
        super().__init__(f"TensorFlow has no {hook.module}.{hook.function}{what}")


def prepare(hooks: Iterable[Hook]) -> Callable[[], None]:
    """Finds every target, and returns what changes them. So it is all of them or none."""
    by_target: Dict[FunctionType, List[Hook]] = {}
    for hook in hooks:
        for name in {hook.function, *_raw_op_names(hook)}:
            by_target.setdefault(_target(hook._replace(function=name)), []).append(hook)
    relays = {target: _relay(target, own) for target, own in by_target.items()}

    def install() -> None:
        for target, code in relays.items():
            target.__code__ = code

    return install


def _raw_op_names(hook: Hook) -> List[str]:
    """An op's generated function has a copy for tf.raw_ops, under the op's own name."""
    names = dir(sys.modules.get(hook.module)) if ".gen_" in hook.module else []
    return [name for name in names if name.lower() == hook.function.replace("_", "")]


def _target(hook: Hook) -> FunctionType:
    try:
        module = importlib.import_module(hook.module)
        found: Any = functools.reduce(inspect.getattr_static, hook.function.split("."), module)
    except (ImportError, AttributeError):
        raise MissingTargetError(hook) from None
    found = inspect.unwrap(getattr(found, "fget", found))
    if not (isinstance(found, FunctionType) and found.__globals__["__name__"] == hook.module):
        raise MissingTargetError(hook, " of its own")
    known = {*inspect.signature(found).parameters, *["result"] * (hook.when == "after")}
    for name in (*hook.arguments, *hook.sets):
        if name.partition(".")[0] not in known:
            raise MissingTargetError(hook, f" that takes {name}")
    return found


def _relay(target: FunctionType, hooks: Sequence[Hook]) -> CodeType:
    code = target.__code__
    stock = FunctionType(code, target.__globals__, closure=target.__closure__)
    signature = inspect.signature(stock)
    passed = (_PASSED.get(p.kind, "{0}").format(p.name) for p in signature.parameters.values())
    body = [
        # A function's new code must have as many free variables as its old.
        *(f"nonlocal {name}" for name in code.co_freevars),
        *(line for hook in hooks if hook.when != "after" for line in _lines(target, hook)),
        f"result = {_named(target, stock)}({', '.join(passed)})",
        *(line for hook in hooks if hook.when == "after" for line in _lines(target, hook)),
        "return result",
    ]
    free, name = code.co_freevars, code.co_name
    source = _ENCLOSED.format(
        free=", ".join(free), name=name, signature=signature, body="\n    ".join(body)
    )
    # Tracebacks and inspect.getsource are sent to the old function's first line.
    tree = ast.parse(source)
    for node in ast.walk(tree):
        vars(node).update(lineno=code.co_firstlineno, end_lineno=code.co_firstlineno)
        vars(node).update(col_offset=-1, end_col_offset=-1)
    scope: Dict[str, Any] = {}
    exec(compile(tree, code.co_filename, "exec"), scope)
    relay: FunctionType = scope["enclose"](*free)
    return relay.__code__


def _lines(target: FunctionType, hook: Hook) -> Iterator[str]:
    module, _, name = hook.call.rpartition(".")
    ours = getattr(importlib.import_module(f".{module}", __package__), name)
    call = f"{_named(target, ours)}({', '.join(hook.arguments)})"
    if hook.when == "instead":
        yield f"_answer = {call}"
        yield "if _answer is not None: return _answer"
    else:
        yield f"{', '.join(hook.sets) or '_'} = {call}"


def _named(target: FunctionType, function: Callable[..., Any]) -> str:
    """The target's new code can reach only the names of its own module."""
    name = f"_samebits_{next(_numbers)}"
    target.__globals__[name] = function
    return name
