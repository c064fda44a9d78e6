"""Looks up a model's nodes, or a wheel's kernels, in the manifests and the known gaps."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from samebits.base.project import Project
from samebits.diagnosing.audit.graphs import Node
from samebits.diagnosing.remedies import SERIAL_LOOP, SERIAL_MAP
from samebits.model.patchset.gaps import gaps_of, unpatched
from samebits.model.patchset.manifest import Fault, RandomPlace
from samebits.model.patchset.parts import Ranged
from samebits.model.patchset.portable import portable_ops
from samebits.model.patchset.series import patches_for, series
from samebits.model.release.table import Release

Stock = Literal["nondeterministic", "raises", "unseeded"]  # With determinism on.

_RANDOM = re.compile(
    r"Random(?!.*Grad|Dataset|IndexShuffle)\w+|(Parameterized)?TruncatedNormal|Multinomial"
    r"|\w+CandidateSampler|SampleDistortedBoundingBox\w*|Fractional(Avg|Max)Pool"
)
_SEED = "Call tf.random.set_seed(N) before the model is built"
_PLACES: dict[RandomPlace, tuple[str, str]] = {
    "loops": ("parallel loop", SERIAL_LOOP),
    "datasets": ("parallel dataset", SERIAL_MAP),
    "xla": ("compiled function", "Use stateless random ops under XLA"),
}
_EXACT_TYPE = re.compile(r"U?INT\d+|BOOL|STRING|RESOURCE|VARIANT")


@dataclass(frozen=True)
class OpFinding:
    op: str
    gradient_of: str | None  # The model's own op, if it is that one's gradient that goes wrong.
    stock: Stock
    patch: str | None
    where: str | None
    nodes: tuple[str, ...]
    remedy: str | None = None  # That needs no patch.


@dataclass(frozen=True)
class Account:
    """What becomes of a family of kernels, or of an error, with determinism on."""

    state: Literal["patched", "avoided upstream", "harmless", "by design", "open", "unknown"]
    patches: tuple[str, ...] = ()
    open_ops: tuple[str, ...] = ()
    why: str = ""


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
    patches = patches_for(project, release)
    for patch in patches:
        fault = patch.manifest.stock
        found += meeting(patch.manifest.ops, fault, patch.name, None)
        found += meeting(fault.under_xla, fault, patch.name, "under XLA", xla=True)
        found += meeting(fault.through_cudnn, fault, patch.name, "through cuDNN")
        for place, versions in fault.random_ops_in.items():
            if Ranged(tensorflow=versions).covers(release):
                found += _random_ops_in(place, patch.name, nodes)
    taken = {op for patch in patches for op in patch.manifest.ops}
    for gap in gaps_of(project, release):
        found += meeting([op for op in gap.ops if op not in taken], gap, None, gap.where)
    for entry in unpatched(project).by_design:
        found += meeting(entry.ops, entry, None, "by design")
    for op in filter(_RANDOM.fullmatch, sorted(by_op)):
        own = [n for n in by_op[op] if not (n.numbers.get("seed") or n.numbers.get("seed2"))]
        found.append(OpFinding(op, None, "unseeded", None, "with no seed", _names(own), _SEED))
    return [finding for finding in found if finding.nodes]


def _random_ops_in(place: RandomPlace, patch: str, nodes: Sequence[Node]) -> Iterator[OpFinding]:
    held = defaultdict(list)
    for node in nodes:
        if place in node.within and _RANDOM.fullmatch(node.op):
            held[node.op, node.within[place]].append(node)
    title, remedy = _PLACES[place]
    for (op, holder), own in held.items():
        where = f"in the {title} {holder}"
        yield OpFinding(op, None, "nondeterministic", patch, where, _names(own), remedy)


def unportable(project: Project, nodes: Sequence[Node]) -> dict[str, tuple[str, ...]]:
    """By op, the nodes that would raise in portable mode. Those under XLA go by "XLA"."""
    table, found = portable_ops(project), defaultdict(list)
    for node in nodes:
        # A node that names no type may have floats by default.
        rounds = not node.types or any(not _EXACT_TYPE.fullmatch(name) for name in node.types)
        is_real = not any(name.startswith(("COMPLEX", "Q")) for name in node.types)
        if node.is_compiled:
            found["XLA"].append(node)
        elif not table.allows(node.op, rounds, is_real):
            found[node.op].append(node)
    return {op: _names(own) for op, own in sorted(found.items())}


def of_family(project: Project, release: Release, name: str) -> Account:
    return _account(project, release, lambda fault: name in fault.kernels)


def of_error(project: Project, release: Release, message: str) -> Account:
    return _account(project, release, lambda fault: any(one in message for one in fault.errors))


def _account(project: Project, release: Release, names_it: Callable[[Fault], bool]) -> Account:
    patches = tuple(p.name for p in patches_for(project, release) if names_it(p.manifest.stock))
    if ops := tuple(op for gap in gaps_of(project, release) if names_it(gap) for op in gap.ops):
        return Account("open", patches, ops)
    if patches:
        return Account("patched", patches)
    listed = unpatched(project)
    for entry in filter(names_it, [*listed.by_design, *listed.harmless]):
        return Account("by design" if entry in listed.by_design else "harmless", why=entry.why)
    manifests = (patch.manifest for patch in series(project))
    is_fixed = any(names_it(one.stock) and one.is_fixed_on(release) for one in manifests)
    return Account("avoided upstream" if is_fixed else "unknown")


def _meets(node: Node, fault: Fault) -> bool:
    stated = all(node.numbers.get(key) == value for key, value in fault.when.items())
    # A count of integers has no order, and yet stock refuses it. An update of any type has one.
    has_order = node.is_inexact or node.op.endswith(("Bincount", "Update", "Ints"))
    return stated and has_order and node.inputs >= fault.least_inputs


def _names(nodes: Sequence[Node]) -> tuple[str, ...]:
    return tuple(f"{n.name} in {n.function}" if n.function else n.name for n in nodes)
