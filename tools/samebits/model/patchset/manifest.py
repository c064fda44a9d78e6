"""The format of patch.toml."""

from typing import Any, Literal, Self

from packaging.version import Version
from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from samebits.base.documents import Document, Model, suggest
from samebits.model.patchset.hooks import Hook
from samebits.model.patchset.overrides import Override
from samebits.model.patchset.parts import (
    UNCHECKED,
    Checked,
    Edit,
    Files,
    OneLine,
    OpName,
    PatchName,
    Prose,
    Range,
    Ranged,
    Route,
    Routed,
)
from samebits.model.release.table import Line, Release

RandomPlace = Literal["loops", "datasets", "xla"]


class Proposal(Ranged):
    """What a pull request says, to readers who know nothing of samebits."""

    title: OneLine
    problem: Prose
    approach: Prose
    release_note: Prose | None = None
    closes: tuple[PositiveInt, ...] = ()  # Upstream's issues.


class Fault(Model):
    """How stock goes wrong in some ops, and how `audit` knows them."""

    raises_from: Line | None = None  # The first version that refuses them under determinism.
    kernels: tuple[OpName, ...] = ()  # The names of their GPU kernels' templates.
    errors: tuple[OneLine, ...] = ()  # A phrase from each message that refuses them.
    under_xla: tuple[OpName, ...] = ()  # Ops whose fault is in XLA's form of them.
    through_cudnn: tuple[OpName, ...] = ()  # Ops whose fault is in the algorithm that cuDNN picks.
    # Where one does not repeat even with a seed, and on which versions.
    random_ops_in: dict[RandomPlace, Range] = Field(default_factory=dict)
    gradient_of: dict[OpName, tuple[OpName, ...]] = Field(default_factory=dict)
    when: dict[OpName, bool] = Field(default_factory=dict)  # Attributes that a node must state.
    least_inputs: NonNegativeInt = 0

    def raises_on(self, release: Release) -> bool:
        return bool(self.raises_from and Version(release.line) >= Version(self.raises_from))


class Manifest(Document, Ranged, Routed):
    title: OneLine
    why: Prose
    ops: tuple[OpName, ...] = ()
    op_ranges: dict[OpName, Range] = Field(default_factory=dict)  # Where narrower than its own.
    can_skip: bool = False  # For a patch with no ops, whose Python asks whether it is active.
    upstream: Prose | None = None
    fixed_in: Line | None = None
    removed_upstream: bool = False  # Its range ends because its ops do.
    stock: Fault = Fault()
    requires: tuple[PatchName, ...] = ()
    pull_request: Proposal | None = None
    sent_with: PatchName | None = None  # Whose pull request has this fix too.
    files: tuple[Files, ...] = ()
    overrides: tuple[Override, ...] = ()
    edits: tuple[Edit, ...] = ()
    hooks: tuple[Hook, ...] = ()

    @field_validator("files", "overrides", "edits", mode="before")
    @classmethod
    def _inherit_route(cls, parts: Any, manifest: ValidationInfo) -> Any:
        if not (isinstance(parts, list) and (route := manifest.data.get("route"))):
            return parts
        return [{"route": route} | part if isinstance(part, dict) else part for part in parts]

    @model_validator(mode="after")
    def _names_its_own_ops(self) -> Self:
        elsewhere = {*self.stock.under_xla, *self.stock.through_cudnn}
        named = {
            "op_ranges": [op for op in self.op_ranges if op not in elsewhere],
            "gradient_of": [op for op in self.stock.gradient_of if op not in elsewhere],
            "overrides": [op for override in self.overrides for op in override.ops],
        }
        for key, ops in named.items():
            for op in ops:
                if op not in self.ops:
                    hint = suggest(op, list(self.ops))
                    raise ValueError(f"'{key}' names {op}, which is not one of its 'ops'.{hint}")
        if self.overrides and not (self.ops and "overlay-runtime" in self.requires):
            raise ValueError(
                """with 'overrides', list the 'ops', and requires = ["overlay-runtime"]"""
            )
        if self.hooks and not self.requires:
            raise ValueError("""with 'hooks', add requires = ["overlay-runtime"]""")
        return self

    def narrowed(self, release: Release) -> Self:
        """With only the ops that it mends on this release."""

        def own(ops: tuple[str, ...]) -> tuple[str, ...]:
            ranges = (Ranged(tensorflow=self.op_ranges.get(op, "")) for op in ops)
            return tuple(op for op, one in zip(ops, ranges, strict=True) if one.covers(release))

        stock = self.stock.model_copy(update={"through_cudnn": own(self.stock.through_cudnn)})
        return self.model_copy(update={"ops": own(self.ops), "stock": stock})

    def status(self, release: Release) -> str:
        if self.covers(release):
            is_built = self.has_form("overlay") or self.has_form("source")
            return "applied" if is_built else "for pull requests"
        return (
            f"fixed upstream in {self.fixed_in}" if self.is_fixed_on(release) else "not applicable"
        )

    def is_fixed_on(self, release: Release) -> bool:
        return bool(self.fixed_in and Version(release.line) >= Version(self.fixed_in))

    def has_form(self, route: Route) -> bool:
        """In a checkout, only an edit can make an op reach our kernel."""
        if not self.serves(route):
            return False
        if self.ops and route != "overlay":
            sites = [site for one in self.overrides if one.serves(route) for site in one.sites]
            return any(site.serves(route) for site in sites) or any(
                edit.route and edit.serves(route) for edit in self.edits
            )
        parts: list[Routed] = [*self.files, *self.overrides, *self.edits]
        return not parts or any(part.serves(route) for part in parts)


class OwnProposal(Document, Proposal):
    """upstream/proposal.toml: a pull request that has code of its own, and none of the wheel's."""

    stacks_on: PatchName | None = None  # The pull request whose code it needs.
    cannot_run: OneLine | None = None  # Why its tests cannot run beside an official wheel.
    checked: Checked = UNCHECKED
    files: tuple[Files, ...] = ()
    edits: tuple[Edit, ...] = ()

    @field_validator("files", "edits", mode="before")
    @classmethod
    def _are_for_upstream(cls, parts: Any, proposal: ValidationInfo) -> Any:
        shared = {"route": "upstream"}
        if proposal.field_name == "edits":
            shared["checked"] = proposal.data.get("checked", UNCHECKED)
        if not isinstance(parts, list):
            return parts
        return [shared | part if isinstance(part, dict) else part for part in parts]
