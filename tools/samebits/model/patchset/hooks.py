"""A manifest's [[hooks]]: where TensorFlow's Python calls the runtime's."""

import re
from typing import Annotated, Literal, Self

from pydantic import model_validator

from samebits.base.documents import like
from samebits.model.patchset.parts import Ranged

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_DOTTED = rf"{_NAME}(\.{_NAME})*"
_CALL = rf"{_NAME}\.{_DOTTED}\(\s*({_DOTTED}\s*(,\s*{_DOTTED}\s*)*,?\s*)?\)"


class Hook(Ranged):
    """docs/patches.md explains the keys."""

    file: Annotated[str, like(rf"tensorflow(/{_NAME})+\.py", "a Python file under tensorflow/")]
    function: Annotated[str, like(_DOTTED, "a function, such as 'Context.config'")]
    call: Annotated[str, like(_CALL, "a call with plain names, such as 'loops.check(self.graph)'")]
    when: Literal["before", "after", "instead"] = "before"
    sets: tuple[Annotated[str, like(_NAME, "a parameter's name, or 'result'")], ...] = ()

    @model_validator(mode="after")
    def _sets_what_is_still_used(self) -> Self:
        if self.sets and self.when == "instead":
            raise ValueError(
                """with when = "instead", the call's value is the result: omit 'sets'"""
            )
        if self.when == "after" and self.sets not in ((), ("result",)):
            raise ValueError("""with when = "after", a hook can set only 'result'""")
        return self

    @property
    def module(self) -> str:
        return self.file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    @property
    def callee(self) -> str:
        return self.call.partition("(")[0]

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(re.findall(r"[\w.]+", self.call.partition("(")[2]))

    @property
    def parameters(self) -> list[str]:
        """Those of the target that it uses."""
        names = (name.partition(".")[0] for name in (*self.arguments, *self.sets))
        return [name for name in names if (name, self.when) != ("result", "after")]

    def __str__(self) -> str:
        versions = f" ({self.tensorflow})" if self.tensorflow else ""
        place = f"{self.when}{' of' * (self.when == 'instead')} {self.function}"
        return f"{self.file}: {self.call} {place}{versions}"
