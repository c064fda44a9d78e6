"""Which ops are patched here, fixed upstream or still open, version by version."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from samebits.base.project import Project
from samebits.model.patchset.gaps import ByDesign, unpatched
from samebits.model.patchset.series import series
from samebits.model.release.table import releases

# None is for the versions that lack the op, or came before its fault.
State = Literal["patched", "fixed upstream", "open"] | None


@dataclass(frozen=True)
class Row:
    ops: tuple[str, ...]
    patch: str | None
    where: str | None  # For a gap.
    states: dict[str, State]  # By line.


def coverage(project: Project) -> list[Row]:
    every = list(releases(project))

    def states(
        state: State, holds: Sequence[bool], after: State = "fixed upstream"
    ) -> dict[str, State]:
        return {
            release.line: state if holds[i] else after if any(holds[:i]) else None
            for i, release in enumerate(every)
        }

    rows = []
    for patch in series(project):
        manifest = patch.manifest
        taken = [manifest.narrowed(one).ops if manifest.covers(one) else () for one in every]
        lines = {op: [op in own for own in taken] for op in manifest.ops}
        after: State = None if manifest.removed_upstream else "fixed upstream"
        for holds, ops in itertools.groupby(lines, lines.__getitem__):
            rows.append(Row(tuple(ops), patch.name, None, states("patched", holds, after)))
    return rows + [
        Row(gap.ops, None, gap.where, states("open", [gap.covers(one) for one in every]))
        for gap in unpatched(project).gap
    ]


def as_markdown(rows: Sequence[Row], by_design: Sequence[ByDesign]) -> str:
    """Neighboring versions that agree share a column."""
    alike = itertools.groupby(rows[0].states, lambda line: [row.states[line] for row in rows])
    spans = [list(lines) for _, lines in alike]
    names = [" to ".join(dict.fromkeys([span[0], span[-1]])) for span in spans]
    table = [["Op", "Patch", *names], ["---"] * (2 + len(spans))]
    for row in rows:
        ops = ", ".join(f"`{op}`" for op in row.ops)
        what = (row.patch or f"None: it is open {row.where}").replace("|", r"\|")
        table.append([ops, what, *(row.states[span[0]] or "" for span in spans)])
    refused = [["Raises by design", "Why"], ["---"] * 2, *([r.what, r.why] for r in by_design)]
    return "\n".join("".join(f"| {' | '.join(row)} |\n" for row in one) for one in (table, refused))
