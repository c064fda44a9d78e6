from dataclasses import asdict

import click

from samebits.base.errors import VerdictError
from samebits.base.project import Project
from samebits.building.pipeline.route import Route, describe
from samebits.building.pipeline.target import Target
from samebits.building.render.patch import render_patches
from samebits.building.render.patch_set import render_patch_set
from samebits.cli.common import json_option, patches_option, print_json, print_table, release_for
from samebits.cli.target import src_option, takes_target
from samebits.model.cases import catalog
from samebits.model.patchset import coverage, revisions
from samebits.model.patchset.series import Patch, find, patches_for, series
from samebits.model.release.table import releases


@click.group()
def patches() -> None:
    """Look at the patches, and keep their revisions."""


@patches.command("list")
@click.option("--tf", metavar="VERSION", help="Say whether this TensorFlow takes each.")
@patches_option
@json_option
@click.pass_obj
def list_(project: Project, tf: str | None, as_json: bool) -> None:
    """List the patches, in series order."""
    found = series(project)
    if tf is None and as_json:
        print_json(patches=[_fields(patch) for patch in found])
    elif tf is None:
        rows = [(p.name, p.manifest.tensorflow or "all", p.manifest.title) for p in found]
        print_table(("PATCH", "TENSORFLOW", "TITLE"), rows)
    else:
        release = release_for(project, tf)
        applied = patches_for(project, release)
        left_out = [patch for patch in found if not patch.manifest.covers(release)]
        status = {patch.name: patch.manifest.status(release) for patch in found}
        if as_json:
            print_json(
                version=release.version,
                patches=[_fields(p, status=status[p.name]) for p in applied],
                left_out=[_fields(p, status=status[p.name]) for p in left_out],
            )
        else:
            rows = [(p.name, status[p.name], p.manifest.title) for p in found]
            print_table(("PATCH", f"ON {release.version}", "TITLE"), rows)


@patches.command()
@click.argument("name")
@patches_option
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
        "Edits": [line for edit in manifest.edits for line in describe(edit, edit.file)],
    }
    for heading, lines in sections.items():
        for index, line in enumerate(lines):
            click.echo(f"{'' if index else heading:12}{line}")


@patches.command()
@patches_option
@json_option
@click.pass_obj
def table(project: Project, as_json: bool) -> None:
    """Show each op by TensorFlow line, in Markdown: patched, fixed upstream, or open."""
    rows = coverage.coverage(project)
    if as_json:
        print_json(rows=[asdict(row) for row in rows])
    else:
        click.echo(coverage.as_markdown(rows), nl=False)


@patches.command()
@takes_target(src_option, click.option("--tf", metavar="VERSION", help="Try them on this version."))
@json_option
def check(target: Target, as_json: bool) -> None:
    """Check that every line's patch set renders, has its cases, and matches its revision.

    With --src or --tf, check instead that the patches apply to that checkout or official wheel.
    """
    if target.is_named:
        _check_fit(target.route(), as_json)
        return
    project = target.project
    patch_sets = [render_patch_set(project, release) for release in releases(project)]
    for release in releases(project):
        catalog.of_patches(patches_for(project, release), release)
        catalog.of_models(project, release)
        render_patches(project, release, "source")
        render_patches(project, release, "upstream")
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
        digest = render_patch_set(project, release).public_digest
        revision = locked[release.line] = revisions.after(locked.get(release.line), digest, amend)
        click.echo(f"{release.version}+det.{revision.number}")
    revisions.write(project, locked)


def _check_fit(route: Route, as_json: bool) -> None:
    fit, version = route.check(), route.release.version
    if as_json:
        print_json(version=version, commit=fit.commit, patches=[one.name for one in fit.patches])
        return
    click.echo("\n".join(fit.anchors()))
    commit = f" ({fit.commit[:10]})" if fit.commit else ""
    click.echo(f"\nAll {len(fit.patches)} patches apply to TensorFlow {version}{commit}.")


def _fields(patch: Patch, **more: str) -> dict[str, object]:
    return {"name": patch.name, **more, **patch.manifest.model_dump(exclude={"format"})}
