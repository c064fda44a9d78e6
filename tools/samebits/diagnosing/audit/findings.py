"""Looks up a model's nodes, or a wheel's kernels, in the manifests and the known gaps."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from samebits.base.project import Project
from samebits.diagnosing.audit.atomics import Family
from samebits.diagnosing.audit.graphs import Node
from samebits.model.patchset.gaps import all_gaps, gaps_of
from samebits.model.patchset.manifest import Fault
from samebits.model.patchset.series import patches_for, series
from samebits.model.release.table import Release

Stock = Literal["nondeterministic", "raises", "unseeded"]  # With determinism on.

_RANDOM = re.compile(
    r"Random(?!.*Grad|Dataset|IndexShuffle)\w+|(Parameterized)?TruncatedNormal|Multinomial"
    r"|\w+CandidateSampler|SampleDistortedBoundingBox\w*|Fractional(Avg|Max)Pool"
)


@dataclass(frozen=True)
class OpFinding:
    op: str
    gradient_of: str | None  # The model's own op, if it is that one's gradient that goes wrong.
    stock: Stock
    patch: str | None
    where: str | None  # For a gap.
    nodes: tuple[str, ...]


@dataclass(frozen=True)
class FamilyFinding:
    name: str
    kernels: int
    atomics: tuple[str, ...]
    state: Literal["patched", "avoided upstream", "open"]
    patches: tuple[str, ...]
    open_ops: tuple[str, ...]


def in_model(project: Project, release: Release, nodes: Sequence[Node]) -> list[OpFinding]:
    by_op = defaultdict(list)
    for node in nodes:
        by_op[node.op].append(node)

    def meeting(
        ops: Sequence[str], fault: Fault, patch: str | None, where: str | None, xla: bool = False
    ) -> Iterator[OpFinding]:
        stock: Stock = "raises" if fault.raises_on(release) else "nondeterministic"
        for op in ops:
            for forward in [None, *fault.gradient_of.get(op, ())]:
                own = [n for n in by_op[forward or op] if _meets(n, fault) and n.is_compiled >= xla]
                yield OpFinding(op, forward, stock, patch, where, _names(own))

    found: list[OpFinding] = []
    for patch in patches_for(project, release):
        found += meeting(patch.manifest.ops, patch.manifest.stock, patch.name, None)
    taken = {finding.op for finding in found}
    for gap in gaps_of(project, release):
        ops = [op for op in gap.ops if gap.under_xla or op not in taken]
        found += meeting(ops, gap, None, gap.where, gap.under_xla)
    for op in filter(_RANDOM.fullmatch, sorted(by_op)):
        own = [n for n in by_op[op] if not (n.numbers.get("seed") or n.numbers.get("seed2"))]
        found.append(OpFinding(op, None, "unseeded", None, "with no seed", _names(own)))
    return [finding for finding in found if finding.nodes]


def in_wheel(project: Project, release: Release, families: Sequence[Family]) -> list[FamilyFinding]:
    """A family that nothing names is open: that is where to look for the next patch."""
    faults = [*(patch.manifest.stock for patch in series(project)), *all_gaps(project)]
    known = {name for fault in faults for name in fault.kernels}
    patches, gaps = patches_for(project, release), gaps_of(project, release)

    def finding(family: Family) -> FamilyFinding:
        names = tuple(one.name for one in patches if family.name in one.manifest.stock.kernels)
        ops = tuple(op for gap in gaps if family.name in gap.kernels for op in gap.ops)
        fields = family.name, family.kernels, family.atomics
        if ops or family.name not in known:
            return FamilyFinding(*fields, "open", names, ops)
        return FamilyFinding(*fields, "patched" if names else "avoided upstream", names, ())

    return list(map(finding, families))


def _meets(node: Node, fault: Fault) -> bool:
    stated = all(node.numbers.get(key) == value for key, value in fault.when.items())
    # A count of integers has no order, and yet stock refuses it.
    has_order = node.is_inexact or node.op.endswith("Bincount")
    return stated and has_order and node.inputs >= fault.least_inputs


def _names(nodes: Sequence[Node]) -> tuple[str, ...]:
    return tuple(f"{n.name} in {n.function}" if n.function else n.name for n in nodes)
