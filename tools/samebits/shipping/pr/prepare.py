"""Makes a pull request's branch and its description. Nothing is sent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from samebits.base import digests, files, progress
from samebits.base.errors import InputError, ToolError, VerdictError
from samebits.building.pipeline.target import Target
from samebits.building.source.checkout import Checkout, repository_in
from samebits.building.source.clone import is_url
from samebits.model.patchset.series import find
from samebits.model.release import choose
from samebits.model.release.table import pinned_row
from samebits.shipping.pr import description, trial
from samebits.shipping.pr.branch import Branch, Series, find_master, require_identity
from samebits.shipping.pr.change import Change, lacked_base, proposal_of
from samebits.shipping.pr.evidence import Build, KitResults
from samebits.shipping.pr.record import Folder, Record, Trial
from samebits.validating.matrix import session
from samebits.validating.report import gate


@dataclass(frozen=True)
class Prepared:
    change: Change
    branch: Branch
    series: Series
    range_diff: str  # From the branch as it was last prepared, if it has moved.
    description: Path
    author: str
    base: Change | None  # That it stacks on.


def prepare(
    target: Target,
    name: str,
    out: Path,
    base: str | None,
    title: str | None,
    wheels: Sequence[Path],
    kit: Path | None,
    test: bool,
) -> Prepared:
    if not target.src or is_url(target.src):
        raise InputError(
            "A pull request needs a local clone of TensorFlow to hold its branch.",
            "Name its folder, as in --src ~/tensorflow, or SRC=~/tensorflow for make.",
        )
    project = target.project
    patch = find(project, name)
    proposal_of(project, patch)
    repository = replace(repository_in(Path(target.src).expanduser()), commits_as_user=True)
    author = require_identity(repository)
    base, commit = find_master(repository, base)
    master = Checkout.at(repository, commit, f"{base} in {repository.root}")
    branch, folder = Branch(repository, name), Folder(out / name)
    earlier = folder.record()
    title = title or (earlier.title if earlier and earlier.is_users_title else None)
    if own := branch.unpublished(master.commit):
        progress.warn(f"{base} has unpushed commits, which would be sent too: {', '.join(own[:5])}")
    under = None
    if first := lacked_base(project, patch, master):
        shared = prepare(target, first.name, out, base, None, (), None, test=False)
        under, master = shared.change, Checkout.at(repository, shared.series.tip, master.name)
    change = Change.of(project, patch, master, datetime.now(UTC).year, title)
    old = branch.current()
    new = branch.regenerated(old, master.commit, change.commit)
    if new != old:
        branch.require_movable()
    files.require_writable(folder.root)

    # All that can be refused in a second has been. This may take minutes.
    if not (wheels or change.own):
        wheels = (_validated(target, change),)
    builds = [Build.of(project, patch, wheel) for wheel in dict.fromkeys(wheels)]
    timed = KitResults.of(kit, patch, builds) if kit else None
    if new != old:
        branch.move(old, new)

    def store(result: Trial | None, failed: bool) -> None:
        own = repository.log(new.generated, new.tip)
        text = description.render(project, change, builds, timed, result, own, under)
        record = Record(
            format=1,
            patch=name,
            repository=repository.root.resolve(),
            tip=new.tip,
            title=change.proposal.title,
            is_users_title=title is not None,
            description_digest=digests.of_value(text),
            trial=result,
            failed_trial=failed,
        )
        if kept := folder.write(record, text):
            progress.warn(f"The description was regenerated. Your edited copy is now {kept}")

    passed = earlier.trial if earlier else None
    still_holds = passed and passed.tree == repository.tree_of(new.tip)
    store(passed if still_holds else None, failed=bool(earlier and earlier.failed_trial))
    try:
        if test:
            python = choose.default_python(project, change.release)
            store(trial.whole(project, target.cache, change, branch, python, target.flags), False)
        elif change.own and change.tests and not (change.own.cannot_run or still_holds or wheels):
            built = Checkout.at(repository, new.tip, branch.name)
            store(trial.beside_a_wheel(target, change, built), False)
    except (ToolError, VerdictError):
        store(None, True)
        raise

    moved = branch.range_diff(old, new) if old and new != old else ""
    return Prepared(change, branch, new, moved, folder.description_path, author, under)


def _validated(target: Target, change: Change) -> Path:
    """The overlay wheel of the checkout's version, or of the newest release, with its report."""
    version = target.tf or pinned_row(target.project, change.release).line
    wheel = replace(target, src=None, tf=version).build().wheel
    try:
        gate.report_of(wheel)
    except (InputError, VerdictError):
        session.write_report(target.project, target.cache, wheel)
    return wheel
