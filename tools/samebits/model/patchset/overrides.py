"""The format of [[overrides]], each of which sends ops to one of our kernels on every route."""

from typing import Any, Literal, Self

from pydantic import model_validator

from samebits.base.documents import Model, RelativePath
from samebits.model.patchset.parts import UNCHECKED, Checked, OneLine, OpName, Ranged, Routed

CPP_TYPES = {
    "bool": "bool",
    "int": "int32_t",
    "float": "float",
    "string": "std::string",
    "list(int)": "std::vector<int32_t>",
}
GPU_GUARD = "GOOGLE_CUDA || TENSORFLOW_USE_ROCM"


class Argument(Model):
    """An attribute of the op, or else C++. The overlay reads a `node`, and a checkout members."""

    attribute: OpName | None = None
    type: Literal["bool", "int", "float", "string", "list(int)"] | None = None
    overlay: OneLine | None = None
    source: OneLine | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_constant(cls, given: Any) -> Any:
        return {"overlay": given, "source": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _has_a_value(self) -> Self:
        if not ((self.attribute and self.type) or self.source):
            raise ValueError("give an 'attribute' and its 'type', or C++ as 'overlay' and 'source'")
        return self

    @property
    def of_node(self) -> str | None:
        if self.overlay or not self.type:
            return self.overlay
        return f'Attribute<{CPP_TYPES[self.type]}>(node, "{self.attribute}")'

    @property
    def of_members(self) -> str:
        return self.source or f"{self.attribute}_"


class Condition(Model):
    """C++ that must hold for our kernel to run, by route. With none, it always runs."""

    floating: bool = False
    overlay: OneLine | None = None
    source: tuple[OneLine, ...] = ()
    upstream: tuple[OneLine, ...] = ()


class Site(Ranged, Routed):
    """Where upstream keeps the op."""

    file: RelativePath
    formerly: RelativePath | None = None
    holding: OneLine | None = None
    rule: OneLine
    function: OneLine
    before: OneLine | None = None
    after: OneLine | None = None
    context: OpName = "context"  # What the function calls its OpKernelContext.
    checked: Checked = UNCHECKED
    # These three are for a pull request, which has only the GPU kernel.
    gpu_test: str = "std::is_same<Device, GPUDevice>::value"
    gpu_guard: str = GPU_GUARD
    lacks_switch: bool = False  # The file does not yet include util/determinism.h.

    @model_validator(mode="after")
    def _has_one_anchor(self) -> Self:
        if not self.file.endswith((".cc", ".h")) or (self.before and self.after):
            raise ValueError("give a .cc or .h 'file', and at most one of 'before' and 'after'")
        return self


class Override(Routed):
    ops: tuple[OpName, ...] = ()  # Empty for all of the patch's.
    header: RelativePath
    call: OpName
    arguments: tuple[Argument, ...] = ()
    is_async: bool = False
    when: Condition = Condition()
    sites: tuple[Site, ...] = ()

    @model_validator(mode="after")
    def _suits_the_overlay(self) -> Self:
        if self.serves("overlay") and not all(one.of_node for one in self.arguments):
            raise ValueError("an argument with 'source' also needs 'overlay', which reads `node`")
        return self
