from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import click

from samebits.base import digests, files
from samebits.base.errors import InputError, ToolError, VerdictError
from samebits.base.project import Project
from samebits.building.source.checkout import Checkout, repository_in
from samebits.building.source.clone import is_url
from samebits.cli.common import DIST, FILE, FOLDER, json_option, print_json, user_cache, warn
from samebits.cli.matrix import write_report
from samebits.cli.patches import print_anchors
from samebits.cli.target import HOW, Target, takes_target
from samebits.model.patchset.series import find
from samebits.model.release import choose
from samebits.model.release.table import pinned_row
from samebits.shipping.pr import description, release_notes, trial
from samebits.shipping.pr.branch import Branch, Series, find_master, require_identity
from samebits.shipping.pr.change import Change, proposal_of
from samebits.shipping.pr.evidence import Build, KitResults
from samebits.shipping.pr.record import Folder, Record, Trial
from samebits.validating.report import gate

out_option = click.option(
    "--out", type=FOLDER, default=DIST / "pr", show_default=True, help="Holds a folder a patch."
)


@click.command()
@click.argument("name", metavar="PATCH")
@takes_target(
    click.option("--src", metavar="DIR", required=True, help="Your git checkout of TensorFlow."),
    click.option("--tf", metavar="VERSION", help="Validate on this.  [default: the checkout's]"),
    *HOW,
)
@click.option("--base", metavar="REF", help="Upstream's master.  [default: master]")
@click.option("--title", help="In place of the manifest's.")
@click.option("--wheel", "wheels", type=FILE, multiple=True, help="Cite this validated wheel.")
@click.option("--kit", metavar="FILE", type=FILE, help="Cite the GPU kit's JSON results.")
@click.option("--test", is_flag=True, help="Build the branch, and run the tests that it adds.")
@out_option
@json_option
def prepare(
    project: Project,
    target: Target,
    name: str,
    base: str | None,
    title: str | None,
    wheels: tuple[Path, ...],
    kit: Path | None,
    test: bool,
    out: Path,
    as_json: bool,
) -> None:
    """Make PATCH's branch from the checkout's master, and its description. Nothing is sent."""
    if not target.src or is_url(target.src):
        raise click.UsageError("--src is the folder of a clone of yours, which gets the branch.")
    if wheels and target.tf:
        raise click.UsageError("Give --tf or --wheel, not both.")
    patch = find(project, name)
    proposal_of(project, patch)
    repository = replace(repository_in(Path(target.src).expanduser()), commits_as_user=True)
    author = require_identity(repository)
    base, commit = find_master(repository, base)
    master = Checkout.at(repository, commit, f"{base} in {repository.root}")
    branch, folder = Branch(repository, name), Folder(out / name)
    earlier = folder.record()
    title = title or (earlier.title if earlier and earlier.is_users_title else None)
    change = Change.of(project, patch, master, datetime.now(UTC).year, title)
    if own := branch.unpublished(master.commit):
        warn(f"{base} has commits that no remote has, and they would go too: {', '.join(own[:5])}")
    old = branch.current()
    new = branch.regenerated(old, master.commit, change.commit)
    if new != old:
        branch.require_movable()
    files.require_writable(folder.root)

    # All that can be refused in a second has been. This may take minutes.
    wheels = wheels or (_validated(project, target, change),)
    builds = [Build.of(project, patch, wheel) for wheel in dict.fromkeys(wheels)]
    timed = KitResults.of(kit, patch, builds) if kit else None
    if new != old:
        branch.move(old, new)

    def store(result: Trial | None, failed: bool) -> None:
        own = repository.log(new.generated, new.tip)
        text = description.render(project, change, builds, timed, result, own)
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
            warn(f"The description has changed. Your edited one is now {kept}")

    passed = earlier.trial if earlier else None
    still_holds = passed and passed.tree == repository.tree_of(new.tip)
    store(passed if still_holds else None, failed=bool(earlier and earlier.failed_trial))
    if test:
        python = choose.default_python(project, change.release)
        try:
            store(trial.run(project, user_cache(), change, branch, python, target.flags), False)
        except (ToolError, VerdictError):
            store(None, True)
            raise

    moved = branch.range_diff(old, new) if old and new != old else ""
    if as_json:
        print_json(
            branch=branch.name,
            base=new.base,
            tip=new.tip,
            title=change.proposal.title,
            description=str(folder.description_path),
            range_diff=moved,
        )
    else:
        _show(change, branch, new, moved, folder, author)


def _validated(project: Project, target: Target, change: Change) -> Path:
    """The overlay for the checkout's line, or the newest released one, with a report beside it."""
    line = target.tf or pinned_row(project, change.release).line
    wheel = replace(target, src=None, tf=line).build(project).wheel
    try:
        gate.report_of(wheel)
    except (InputError, VerdictError):
        write_report(wheel)
    return wheel


def _show(
    change: Change, branch: Branch, new: Series, moved: str, folder: Folder, author: str
) -> None:
    print_anchors(change.patches, change.master)
    click.echo(f"{release_notes.PATH}: {release_notes.HEADING!r}")
    click.echo(f"  upstream's text: {release_notes.CHECKED}\n")
    warn(*(f"Upstream has changed {path}, and its text is kept." for path in change.reworked))
    if moved:
        click.echo(f"Since it was last prepared:\n{moved}\n")
    click.echo("\n".join(branch.repository.log(new.base, new.tip)))
    click.echo(
        f"\nPrepared {branch.name}, on {change.master.name}.\n"
        f"Its description is {folder.description_path}\n\n"
        f"Upstream takes it only from a person who has signed Google's CLA as {author}:\n"
        "  https://cla.developers.google.com\n"
        f"Read both, and then run `samebits pr send {change.patch.name}`."
    )
