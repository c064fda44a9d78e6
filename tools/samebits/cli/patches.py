import shlex
from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args

import click

from samebits.base.errors import VerdictError
from samebits.base.project import Project
from samebits.building.apply.check import pinned_releases, releases_to_check
from samebits.building.apply.plan import plan
from samebits.building.compile import syntax
from samebits.building.compile.beside import Compiler
from samebits.building.pipeline.route import describe
from samebits.building.pipeline.target import Target
from samebits.building.render import new_patch
from samebits.building.render.patch import edits_of, render_patches
from samebits.building.render.patch_set import render_patch_set
from samebits.cli.common import (
    FOLDER,
    json_option,
    offline_option,
    patches_option,
    print_json,
    print_table,
    release_for,
    user_cache,
    wheel_option,
)
from samebits.cli.target import HOW, WHICH, src_option, takes_target, wheel_or_build
from samebits.model.cases import catalog
from samebits.model.cases.raw_ops import RawOps
from samebits.model.patchset import coverage, gaps, parts, revisions
from samebits.model.patchset.series import Patch, find, patches_for, series
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import releases
from samebits.validating.matrix.golden import record
from samebits.validating.matrix.subject import Subject


@click.group()
def patches() -> None:
    """List, write and check patches."""


@patches.command("list")
@click.option("--tf", metavar="VERSION", help="Say which ones this TensorFlow version gets.")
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
        others = [patch for patch in found if not patch.manifest.covers(release)]
        status = {patch.name: patch.manifest.status(release) for patch in found}
        if as_json:
            print_json(
                version=release.version,
                patches=[_fields(p, status=status[p.name]) for p in applied],
                left_out=[_fields(p, status=status[p.name]) for p in others],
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
    edits = dict.fromkeys(
        edit for route in get_args(parts.Route) for edit in edits_of(patch.by_route(route), route)
    )
    click.echo(f"{patch.name}: {manifest.title}\n\n{manifest.why}\n")
    sections = {
        "TensorFlow": [manifest.tensorflow or "all"],
        "Ops": list(manifest.ops),
        "Upstream": [manifest.upstream] if manifest.upstream else [],
        "Requires": list(manifest.requires),
        "Templates": [template for group in manifest.files for template in group.templates],
        "Edits": [line for edit in edits for line in describe(edit, edit.file)],
        "Hooks": list(map(str, manifest.hooks)),
    }
    for heading, lines in sections.items():
        for index, line in enumerate(lines):
            click.echo(f"{'' if index else heading:12}{line}")


@patches.command()
@patches_option
@json_option
@click.pass_obj
def table(project: Project, as_json: bool) -> None:
    """Print each op's status by TensorFlow version, in Markdown."""
    rows = coverage.coverage(project)
    if as_json:
        print_json(rows=[asdict(row) for row in rows])
    else:
        click.echo(coverage.as_markdown(rows, gaps.unpatched(project).by_design), nl=False)


@patches.command()
@click.argument("name")
@click.option("--op", required=True, metavar="OP", help="The op, as tf.raw_ops names it.")
@click.option("--out", type=FOLDER, default=".", help="Where to make its folder.  [default: .]")
@click.option("--series", "is_public", is_flag=True, help="Add it to samebits' own patches.")
@click.option("--tf", metavar="VERSION", help="Look the op up in this TensorFlow.")
@offline_option
@click.pass_obj
def new(project: Project, name: str, op: str, out: Path, is_public: bool, tf: str | None) -> None:
    """Start a patch for one op, in a new folder NAME.

    It runs TensorFlow's own CPU kernel on one thread, until you write a kernel of your own.
    """
    cache, parent = user_cache(), project.patches if is_public else out
    new_patch.require_free(project, parent, name, op)
    release = release_for(project, tf) if tf else pinned_releases(project, cache)[0]
    ops = RawOps(stock_wheel(Stock.pinned(project, release), cache))
    folder = parent / name
    unknown = new_patch.write(project, folder, op, ops.parameters(op, "--op"))
    click.echo(f"Wrote {folder}. It runs TensorFlow's {op} on one CPU thread, and raises on a GPU.")
    if unknown:
        click.echo(f"It cannot build until you fill in {', '.join(unknown)} in cases.py.")
    click.echo("The inputs in cases.py are a guess, so check that the op takes their shapes. Then:")
    private = "" if is_public else f" --patches {shlex.quote(str(folder))}"
    click.echo(f"  samebits matrix {release.line}{private} --patch {name} --device cpu")


@patches.command()
@click.argument("name")
@takes_target(*WHICH, *HOW)
@wheel_option
def golden(target: Target, name: str, wheel: Path | None) -> None:
    """Add missing digests to a patch's golden.json.

    It runs the cases of patch NAME on the wheel for TensorFlow version TF, or on --wheel FILE.
    It never changes a digest: if a result differs from one, it fails and writes nothing.
    """
    project = target.project
    path = find(project, name).manifest_path.with_name("golden.json")
    added = record(project, target.cache, Subject.of(project, wheel_or_build(wheel, target)), name)
    click.echo(f"Added {len(added)} digests to {path}." if added else "Every digest matches.")


@patches.command()
@takes_target(src_option, click.option("--tf", metavar="VERSION", help="Try them on this version."))
@click.option("--compile", "compiles", is_flag=True, help="With --src, check the C++ too.")
@json_option
def check(target: Target, compiles: bool, as_json: bool) -> None:
    """Check the patches, without building them.

    Every version's patches must render, have cases, and match their revision. The op names and
    anchors of private patches are tried on an official wheel, which may need a download.

    With --src or --tf, check instead that the patches apply to that checkout or official wheel.
    """
    if compiles and not target.src:
        raise click.UsageError("--compile checks a checkout's files, so name one with --src.")
    if target.is_named:
        _check_fit(target, compiles, as_json)
        return
    project = target.project
    patch_sets = [render_patch_set(project, release) for release in releases(project)]
    for release in releases(project):
        catalog.of_patches(patches_for(project, release), release)
        catalog.of_models(project, release)
        render_patches(project, release, "source")
        render_patches(project, release, "upstream")
    tried = releases_to_check(project, target.cache)
    for release in tried:
        replace(target, tf=release.line).route().check()
    wheels = [release.row.wheel for release in tried]
    stale = [patch_set.release.line for patch_set in patch_sets if not patch_set.is_locked]
    if as_json:
        print_json(
            versions=[patch_set.version for patch_set in patch_sets], stale=stale, wheels=wheels
        )
    else:
        for patch_set in patch_sets:
            click.echo(f"{patch_set.version}: {len(patch_set.patches)} patches")
        for wheel in wheels:
            click.echo(f"The op names and anchors fit {wheel}.")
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
    before, locked = revisions.read(project), {}
    for release in releases(project):
        digest = render_patch_set(project, release).public_digest
        revision = locked[release.line] = revisions.after(before.get(release.line), digest, amend)
        click.echo(f"{release.version}+det.{revision.number}")
    revisions.write(project, locked)


def _check_fit(target: Target, compiles: bool, as_json: bool) -> None:
    route = target.route()
    fit, version = route.check(), route.release.version
    names, compiled = [one.name for one in fit.patches], None
    if not as_json:
        click.echo("\n".join(fit.anchors()))
        commit = f" ({fit.commit[:10]})" if fit.commit else ""
        click.echo(f"\nAll {len(names)} patches apply to TensorFlow {version}{commit}.")
    if compiles:
        changed = {p: text for one in plan(fit.patches, fit.read) for p, text in one.files.items()}
        compiler = Compiler.of(target.project, target.cache, route.release)
        compiled = syntax.check(compiler, changed, fit.read)
    if as_json:
        more = {"compiled": asdict(compiled)} if compiled else {}
        print_json(version=version, commit=fit.commit, patches=names, **more)
    elif compiled:
        for path, why in compiled.unchecked.items():
            click.echo(f"Not checked, since it does not compile unpatched either: {path}\n  {why}")
        click.echo(f"{len(compiled.passed)} files compile with the headers of {compiled.wheel}.")


def _fields(patch: Patch, **more: str) -> dict[str, object]:
    return {"name": patch.name, **more, **patch.manifest.model_dump(exclude={"format"})}
