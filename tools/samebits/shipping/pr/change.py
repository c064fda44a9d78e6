"""One patch as a change to upstream's master, in memory."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from samebits.base.errors import InputError, VerdictError
from samebits.base.project import Project
from samebits.building.apply.plan import Commit, plan
from samebits.building.render.patch import RenderedPatch, render_patches, with_requirements
from samebits.building.source.checkout import Checkout
from samebits.model.patchset.manifest import OwnProposal, Proposal
from samebits.model.patchset.series import Patch, find, series
from samebits.model.release.table import Release, release_of
from samebits.shipping.pr import style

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
        if needed[-1] in merged or _has_its_tests(master, needed[-1]):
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
        for path, text in files.items():
            if before := master.read(path):
                files[path] = style.with_changes_formatted(path, before, text)
        return cls(patch, proposal, master, release, patches, reworked, files)

    @property
    def own(self) -> OwnProposal | None:
        """Unless it sends the wheel's kernels."""
        return self.proposal if isinstance(self.proposal, OwnProposal) else None

    @property
    def commit(self) -> Commit:
        paragraphs = [self.proposal.title, self.proposal.problem, self.proposal.approach]
        return Commit("\n\n".join(paragraphs) + "\n", self.files)

    @property
    def tests(self) -> dict[str, list[str]]:
        """The test classes that it adds, by file."""
        return _tests(self.patches[-1])


def lacked_base(project: Project, patch: Patch, master: Checkout) -> Patch | None:
    """The pull request that this one stacks on, until master has merged it."""
    proposal = proposal_of(project, patch)
    if not (isinstance(proposal, OwnProposal) and proposal.stacks_on):
        return None
    rendered = render_patches(project, release_of(project, master.version), "upstream")
    paths = (path for one in rendered if one.name == proposal.stacks_on for path in one.files)
    return None if any(map(master.read, paths)) else find(project, proposal.stacks_on)


def _tests(patch: RenderedPatch) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for edit in patch.edits:
        if edit.file.endswith("_test.py"):
            for name in re.findall(r"(?m)^class (\w+)", textwrap.dedent(edit.insert)):
                found.setdefault(edit.file, []).append(name)
    return found


def _has_its_tests(master: Checkout, patch: RenderedPatch) -> bool:
    """A pull request of a few lines has no file to tell it by."""
    tests = _tests(patch).items()
    return any(f"class {names[0]}(" in (master.read(path) or "") for path, names in tests)


def proposal_of(project: Project, patch: Patch) -> Proposal:
    """Or else why upstream would not take it."""
    name, manifest = patch.name, patch.by_route("upstream").manifest
    if manifest.fixed_in:
        raise VerdictError(f"Upstream has fixed {name} already, in TensorFlow {manifest.fixed_in}.")
    if manifest.pull_request and manifest.has_form("upstream"):
        return manifest.pull_request
    if manifest.sent_with:
        raise VerdictError(f"The pull request of {manifest.sent_with} has the fix for {name} too.")
    every = (other.by_route("upstream") for other in series(project))
    offered = [other.name for other in every if other.manifest.pull_request]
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
