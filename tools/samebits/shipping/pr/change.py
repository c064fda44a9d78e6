"""One patch as a change to upstream's master, in memory."""

import ast
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from samebits.base.errors import InputError, VerdictError
from samebits.base.project import Project
from samebits.building.apply.plan import Commit, plan
from samebits.building.render.patch import RenderedPatch, render_patches, with_requirements
from samebits.building.source.checkout import Checkout
from samebits.model.patchset.manifest import Proposal
from samebits.model.patchset.series import Patch, series
from samebits.model.release.table import Release, release_of
from samebits.shipping.pr import release_notes, style

_LONGEST_TITLE = 256  # GitHub's limit.


@dataclass(frozen=True)
class Change:
    patch: Patch
    proposal: Proposal
    master: Checkout
    release: Release
    patches: Sequence[RenderedPatch]  # Those that master lacks. The last is `patch`.
    reworked: Sequence[str]  # Shared files that master has, and has changed.
    files: Mapping[str, str]

    @classmethod
    def of(
        cls, project: Project, patch: Patch, master: Checkout, year: int, title: str | None = None
    ) -> "Change":
        proposal = proposal_of(project, patch)
        proposal = proposal.model_copy(update={"title": _checked(title or proposal.title)})
        release = release_of(project, master.version)
        if not (proposal.covers(release) and patch.manifest.covers(release)):
            raise InputError(
                f"{master.name} is TensorFlow {master.version}, and a pull request for "
                f"{patch.name} needs {proposal.tensorflow or patch.manifest.tensorflow}.",
                "Upstream accepts features only on master. Name that branch with --base.",
            )
        needed = [
            replace(one, files={p: style.restyled(p, text, year) for p, text in one.files.items()})
            for one in with_requirements(render_patches(project, release, "upstream"), patch.name)
        ]
        # Another of our pull requests may have brought a shared patch in.
        merged = [one for one in needed if any(map(master.read, one.files))]
        if needed[-1] in merged:
            raise VerdictError(f"{master.name} has {patch.name} already.")
        if gone := [path for one in merged for path in one.files if master.read(path) is None]:
            raise VerdictError(
                f"{master.name} has some of samebits' shared code, but not {gone[0]}.",
                "Update the patch's templates to match what upstream merged.",
            )
        reworked = [
            path
            for one in merged
            for path in one.paths(".h", ".cc")
            if style.differs(one.files[path], master.read(path) or "")
        ]
        patches = [one for one in needed if one not in merged]
        files = {p: text for step in plan(patches, master.read) for p, text in step.files.items()}
        notes = master.read(release_notes.PATH)
        files[release_notes.PATH] = release_notes.with_note(notes, proposal.release_note)
        return cls(patch, proposal, master, release, patches, reworked, files)

    @property
    def commit(self) -> Commit:
        paragraphs = [self.proposal.title, self.proposal.problem, self.proposal.approach]
        return Commit("\n\n".join(paragraphs) + "\n", self.files)

    @property
    def tests(self) -> dict[str, list[str]]:
        """The test classes that it adds, by file."""
        found: dict[str, list[str]] = {}
        for edit in self.patches[-1].edits:
            if edit.file.endswith("_test.py") and not edit.replace:
                for node in ast.parse(textwrap.dedent(edit.insert)).body:
                    if isinstance(node, ast.ClassDef):
                        found.setdefault(edit.file, []).append(node.name)
        return found


def proposal_of(project: Project, patch: Patch) -> Proposal:
    """Or else why upstream would not take it."""
    name, manifest = patch.name, patch.manifest
    if manifest.fixed_in:
        raise VerdictError(f"Upstream has fixed {name} already, in TensorFlow {manifest.fixed_in}.")
    if manifest.pull_request and manifest.has_form("upstream"):
        return manifest.pull_request
    offered = [other.name for other in series(project) if other.manifest.pull_request]
    remedy = f"Patches that can be sent: {', '.join(offered)}."
    if not manifest.has_form("source"):
        raise VerdictError(f"{name} applies only to wheels, not to upstream's sources.", remedy)
    if not (manifest.ops or manifest.edits):
        raise VerdictError(f"{name} is shared code, and has no pull request of its own.", remedy)
    raise InputError(
        f"{patch.manifest_path} describes no pull request.",
        'Add a [pull_request] table, and edits with route = "upstream".',
    )


def _checked(title: str) -> str:
    title = title.strip()
    if not (0 < len(title) <= _LONGEST_TITLE and title.isprintable()):
        raise InputError(f"The title must be one line of 1 to {_LONGEST_TITLE} characters.")
    return title
