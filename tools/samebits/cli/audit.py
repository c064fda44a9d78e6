from dataclasses import asdict
from pathlib import Path

import click

from samebits.base import progress
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.lock import read_lock
from samebits.cli.common import (
    json_option,
    offline_option,
    patches_option,
    print_json,
    print_table,
    release_for,
    user_cache,
)
from samebits.diagnosing.audit import atomics, findings, graphs
from samebits.model.release.layout import Layout
from samebits.model.release.table import release_of
from samebits.model.release.wheel_name import WheelName


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--tf", metavar="VERSION", help="The TensorFlow version that will run the model.")
@patches_option
@offline_option
@json_option
@click.pass_obj
def audit(project: Project, path: Path, tf: str | None, as_json: bool) -> None:
    """List the nondeterministic ops in a SavedModel or GraphDef, or a wheel's float atomics."""
    if (path.suffix == ".whl") == (tf is not None):
        needed = "Name the TensorFlow version that will run the model, as in --tf 2.3."
        raise click.UsageError("Leave out --tf: a wheel has its own version." if tf else needed)
    if tf is None:
        _wheel(project, path, as_json)
    else:
        _model(project, path, tf, as_json)


def _model(project: Project, path: Path, tf: str, as_json: bool) -> None:
    release = release_for(project, tf)
    nodes = graphs.nodes_in(path)
    found = findings.in_model(project, release, nodes)
    if as_json:
        print_json(version=release.version, nodes=len(nodes), ops=list(map(asdict, found)))
    elif found:
        rows = [
            (
                one.op,
                one.gradient_of or "",
                one.stock,
                f"patched by {one.patch}" if one.patch else f"open, {one.where}",
                ascii(one.nodes[0][:100])[1:-1]
                + f", and {len(one.nodes) - 1} more" * (len(one.nodes) > 1),
            )
            for one in found
        ]
        print_table(("OP", "GRADIENT OF", f"STOCK {release.line}", "+DET", "NODE"), rows)
    else:
        click.echo(
            f"No nondeterministic op found in {len(nodes)} nodes, for TensorFlow {release.line}."
        )
    raise click.exceptions.Exit(any(one.patch is None for one in found))


def _wheel(project: Project, wheel: Path, as_json: bool) -> None:
    Layout.of(wheel)
    release, cache = release_of(project, WheelName.of(wheel.name).version), user_cache()
    progress.warn(release.warning)
    compilers = conda.install(read_lock(project, "compilers"), cache)
    with cache.scratch("audit") as scratch:
        found = findings.in_wheel(project, release, atomics.families(wheel, compilers, scratch))
    if as_json:
        print_json(version=release.version, families=list(map(asdict, found)))
    elif found:
        rows = [(one.name, str(one.kernels), one.state, _detail(one)) for one in found]
        print_table(("FAMILY", "KERNELS", "STATE", ""), sorted(rows, key=lambda r: r[2] != "open"))
    else:
        click.echo("No float atomic found in the wheel's PTX.")


def _detail(family: findings.FamilyFinding) -> str:
    if family.state == "open" and not family.open_ops:
        return "not covered by a patch, and not a known gap"
    parts = [
        family.open_ops and f"for {', '.join(family.open_ops)}",
        family.patches
        and f"{'otherwise patched ' * bool(family.open_ops)}by {', '.join(family.patches)}",
    ]
    return "; ".join(part for part in parts if part)
