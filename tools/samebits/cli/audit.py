from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from samebits.base import progress
from samebits.base.errors import InputError, VerdictError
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
from samebits.diagnosing.audit import findings, graphs, wheels
from samebits.diagnosing.remedies import SWITCH, how_to_get_patches
from samebits.model.patchset.portable import PATCH
from samebits.model.patchset.series import find
from samebits.model.release.layout import Layout
from samebits.model.release.table import release_of
from samebits.model.release.wheel_name import WheelName


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--tf", metavar="VERSION", help="The TensorFlow version that will run the model.")
@click.option(
    "--patched", is_flag=True, help="It has the add-on or is a +det wheel, so pass what they fix."
)
@click.option("--portable", is_flag=True, help="List the ops that portable mode would refuse.")
@patches_option
@offline_option
@json_option
@click.pass_obj
def audit(
    project: Project, path: Path, tf: str | None, patched: bool, portable: bool, as_json: bool
) -> None:
    """List the nondeterministic ops in a SavedModel or GraphDef, or account for a wheel's."""
    if (path.suffix == ".whl") == (tf is not None):
        needed = "Name the TensorFlow version that will run the model, as in --tf 2.3."
        raise click.UsageError("Leave out --tf: a wheel has its own version." if tf else needed)
    if (portable or patched) and tf is None:
        raise click.UsageError("--patched and --portable are for a model, and not for a wheel.")
    if tf is None:
        _wheel(project, path, as_json)
    elif portable:
        _portability(project, path, tf, as_json)
    else:
        _model(project, path, tf, patched, as_json)


def _model(project: Project, path: Path, tf: str, patched: bool, as_json: bool) -> None:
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
                ascii(f"{one.stock} {one.where or ''}".strip()[:150])[1:-1],
                f"patched by {one.patch}" if one.patch else "open",
                _first_of(one.nodes),
            )
            for one in found
        ]
        print_table(("OP", "GRADIENT OF", f"STOCK {release.line}", "+DET", "NODE"), rows)
        remedies = [one.remedy for one in found if one.remedy and not (patched and one.patch)]
        if any(one.patch for one in found):
            how = "" if patched else f"{how_to_get_patches(release)}, and "
            remedies.append(f"For those patches, {how}set {SWITCH}")
        click.echo("".join(f"\n{remedy}." for remedy in dict.fromkeys(remedies)))
    else:
        click.echo(
            f"No nondeterministic op found in {len(nodes)} nodes, for TensorFlow {release.line}."
        )
    raise click.exceptions.Exit(any(not (patched and one.patch) for one in found))


def _portability(project: Project, path: Path, tf: str, as_json: bool) -> None:
    release = release_for(project, tf)
    if not find(project, PATCH).manifest.covers(release):
        raise InputError(
            f"TensorFlow {release.line} has no portable mode.", "Use 2.3, or 2.15 or newer."
        )
    nodes = graphs.nodes_in(path)
    found = findings.unportable(project, nodes)
    if as_json:
        print_json(version=release.version, nodes=len(nodes), unportable=found)
    elif found:
        print_table(("NOT PORTABLE", "NODE"), [(op, _first_of(own)) for op, own in found.items()])
        click.echo(
            "\nThese raise in portable mode. Build them from other ops, and compile nothing."
        )
    else:
        click.echo(f"All {len(nodes)} nodes can run in portable mode.")
    raise click.exceptions.Exit(bool(found))


def _first_of(nodes: Sequence[str]) -> str:
    return ascii(nodes[0][:100])[1:-1] + f", and {len(nodes) - 1} more" * (len(nodes) > 1)


def _wheel(project: Project, wheel: Path, as_json: bool) -> None:
    if not Layout.of(wheel).framework:
        raise InputError(
            f"{wheel.name} is an add-on.", "Audit the TensorFlow wheel that it is for."
        )
    release, cache = release_of(project, WheelName.of(wheel.name).version), user_cache()
    progress.warn(release.warning)
    compilers = conda.install(read_lock(project, "compilers"), cache)
    with cache.scratch("audit") as scratch:
        families, messages = wheels.scan(wheel, compilers, scratch)
    kernels = {one: findings.of_family(project, release, one.name) for one in families}
    errors = {one: findings.of_error(project, release, one) for one in messages}
    if as_json:
        print_json(
            version=release.version,
            families=[asdict(one) | asdict(account) for one, account in kernels.items()],
            errors=[{"message": one} | asdict(account) for one, account in errors.items()],
        )
    else:
        rows = [(f.name, str(f.kernels), one.state, _detail(one)) for f, one in kernels.items()]
        print_table(("FLOAT ATOMICS IN", "KERNELS", "STATE", ""), rows)
        click.echo()
        refusals = [(account.state, ascii(one)[1:-1]) for one, account in errors.items()]
        print_table(("STATE", "DETERMINISM ERROR"), refusals)
    if unknown := [one for one in (*kernels.values(), *errors.values()) if one.state == "unknown"]:
        raise VerdictError(
            f"{len(unknown)} of these are unknown to samebits, so an op may differ or raise.",
            "Patch each, or list it in build/gaps.toml.",
        )


def _detail(account: findings.Account) -> str:
    parts = [
        account.open_ops and f"for {', '.join(account.open_ops)}",
        account.patches and f"by {', '.join(account.patches)}",
        account.why,
    ]
    return "; ".join(part for part in parts if part)
