import click

from samebits.cases import catalog
from samebits.cli.common import json_option, print_json
from samebits.errors import VerdictError
from samebits.patchset import revisions
from samebits.patchset.series import Patch, find, patches_for, series
from samebits.project import Project
from samebits.release.table import releases, resolve
from samebits.render.patch_set import render_patch_set


@click.group()
def patches() -> None:
    """Look at the patches, and keep their revisions."""


@patches.command("list")
@click.option("--tf", metavar="VERSION", help="Only the patches that this TensorFlow takes.")
@json_option
@click.pass_obj
def list_(project: Project, tf: str | None, as_json: bool) -> None:
    """List the patches, in series order."""
    found = series(project) if tf is None else patches_for(project, resolve(project, tf))
    if as_json:
        print_json(patches=[_fields(patch) for patch in found])
        return
    rows = [("PATCH", "TENSORFLOW", "TITLE")]
    rows += [(p.name, p.manifest.tensorflow or "all", p.manifest.title) for p in found]
    name_width, range_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    for name, versions, title in rows:
        click.echo(f"{name:{name_width}}  {versions:{range_width}}  {title}")


@patches.command()
@click.argument("name")
@json_option
@click.pass_obj
def show(project: Project, name: str, as_json: bool) -> None:
    """Show what one patch does, why, and to which files."""
    patch = find(project, name)
    if as_json:
        print_json(**_fields(patch))
        return
    manifest = patch.manifest
    click.echo(f"{patch.name}: {manifest.title}\n\n{manifest.why}\n")
    sections = {
        "TensorFlow": [manifest.tensorflow or "all"],
        "Ops": list(manifest.ops),
        "Upstream": [manifest.upstream] if manifest.upstream else [],
        "Requires": list(manifest.requires),
        "Templates": [template for group in manifest.files for template in group.templates],
        "Edits": [
            f"{edit.file}: {edit.anchor}" + (f" ({edit.tensorflow})" if edit.tensorflow else "")
            for edit in manifest.edits
        ],
    }
    for heading, lines in sections.items():
        for index, line in enumerate(lines):
            click.echo(f"{'' if index else heading:12}{line}")


@patches.command()
@json_option
@click.pass_obj
def check(project: Project, as_json: bool) -> None:
    """Check that every line's patch set renders, has its cases, and matches its revision."""
    patch_sets = [render_patch_set(project, release) for release in releases(project)]
    for release in releases(project):
        catalog.of_patches(patches_for(project, release), release)
        catalog.of_models(project, release)
    stale = [patch_set.release.line for patch_set in patch_sets if not patch_set.is_locked]
    if as_json:
        print_json(versions=[patch_set.version for patch_set in patch_sets], stale=stale)
    else:
        for patch_set in patch_sets:
            click.echo(f"{patch_set.version}: {len(patch_set.patches)} patches")
    if stale:
        raise VerdictError(
            f"The revision is stale for TensorFlow {', '.join(stale)}.",
            "Run `samebits patches lock` to raise it.",
        )


@patches.command()
@click.option("--amend", is_flag=True, help="Keep the number. Only if it was never released.")
@click.pass_obj
def lock(project: Project, amend: bool) -> None:
    """Give each changed patch set its next revision."""
    locked = revisions.read(project)
    for release in releases(project):
        digest = render_patch_set(project, release).digest
        revision = locked[release.line] = revisions.after(locked.get(release.line), digest, amend)
        click.echo(f"{release.version}+det.{revision.number}")
    revisions.write(project, locked)


def _fields(patch: Patch) -> dict[str, object]:
    return {"name": patch.name, **patch.manifest.model_dump(exclude={"format"})}
