"""The format of cases.toml."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, model_validator

from samebits.base.documents import Document, Model, like
from samebits.model.patchset.parts import OneLine, Ranged

Device = Literal["cpu", "simulated-gpu", "gpu"]
# "oracle" varies nothing. It is here because it has cells and exemptions as the others do.
Axis = Literal[
    "oracle",
    "rerun",
    "process",
    "threads",
    "isa",
    "mode",
    "onednn",
    "xla",
    "device",
    "seed",
    "load",
]
# "near-stock" is for sums whose order is not stock's. With "assertions", a program judges itself.
Oracle = Literal["stock", "near-stock", "float64", "assertions"]
Dtype = Literal["float16", "bfloat16", "float32", "float64", "complex64", "complex128", "int32"]
Name = Annotated[str, like(r"[A-Za-z_]\w*", "a Python name, such as 'batch_size'")]
Word = Annotated[str, like(r"[\w.+-]*", "one word of letters, digits and the signs _ . + -")]
Values = dict[Name, bool | int | float | Word]


class Exemption(Model):
    """With no axis it is from whole devices, and with no devices from an axis on all of them."""

    axis: Axis | None = None
    devices: tuple[Device, ...] = ()
    why: OneLine

    @model_validator(mode="after")
    def _leaves_something_to_check(self) -> Self:
        if self.axis in (None, "oracle") and not self.devices:
            raise ValueError("name the 'devices', or an 'axis' other than the oracle")
        return self

    def covers(self, axis: Axis, device: Device) -> bool:
        return self.axis in (None, axis) and device in (self.devices or [device])


class Declaration(Ranged):
    oracle: Oracle
    reference: Name | None = None
    tolerance: Annotated[PositiveFloat, Field(le=0.01)] = 1e-5
    exempt: tuple[Exemption, ...] = ()

    @model_validator(mode="after")
    def _has_its_reference(self) -> Self:
        if (self.oracle == "float64") != (self.reference is not None):
            raise ValueError("a float64 oracle, and no other, needs a 'reference'")
        return self


class Calls(Declaration):
    """A case for each dtype, set of attributes, set of sizes and output."""

    oracle: Literal["stock", "near-stock", "float64"]
    op: Name
    inputs: Name
    dtypes: Annotated[tuple[Dtype, ...], Field(min_length=1)]
    attributes: Annotated[tuple[Values, ...], Field(min_length=1)] = ({},)
    sizes: Annotated[tuple[Values, ...], Field(min_length=1)] = ({},)
    outputs: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)] = (0,)
    stock_races_on_cpu: bool = False


class Program(Declaration):
    name: Name
    ops: tuple[Name, ...] = ()
    portable: bool = False


class Benchmarks(Ranged):
    """The shapes at which one op is timed, in float32."""

    op: Name
    inputs: Name
    attributes: Values = Field(default_factory=dict)
    shapes: Annotated[dict[Word, Values], Field(min_length=1)]
    grows: Annotated[tuple[Name, ...], Field(min_length=1)]
    unread: tuple[Name, ...] = ()
    headline: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _names_what_it_has(self) -> Self:
        for name, sizes in self.shapes.items():
            for size in self.grows:
                if type(sizes.get(size)) is not int:
                    raise ValueError(f"the shape '{name}' needs a whole '{size}', which 'grows'")
        for name in set(self.headline) - self.shapes.keys():
            raise ValueError(f"'headline' names '{name}', which is not one of the 'shapes'")
        return self


class Declarations(Document):
    only_adds_api: bool = False
    calls: tuple[Calls, ...] = ()
    programs: tuple[Program, ...] = ()
    timings: tuple[Calls, ...] = ()
    benchmarks: tuple[Benchmarks, ...] = ()
