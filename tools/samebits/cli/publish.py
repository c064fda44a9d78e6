from pathlib import Path

import click

from samebits.base import progress
from samebits.base.errors import InputError, VerdictError
from samebits.base.project import Project
from samebits.cli.common import DIST, FOLDER, json_option, user_cache
from samebits.cli.index import Destination, takes_destination
from samebits.cli.matrix import write_report
from samebits.cli.target import HOW, WHICH, Target, takes_target
from samebits.shipping.index import changes
from samebits.shipping.index.admission import Admitted, Policy, admit
from samebits.shipping.index.ledger import Entry
from samebits.validating.matrix.devices import real_gpus
from samebits.validating.report import gate


@click.command()
@takes_target(*WHICH, *HOW)
@takes_destination
@click.option("--out", type=FOLDER, default=DIST, show_default=True, help="The wheel's folder.")
@json_option
def publish(
    project: Project, target: Target, destination: Destination, out: Path, as_json: bool
) -> None:
    """Build the wheel for TensorFlow version TF, run its matrix, and publish it."""
    # The build and the matrix take minutes, so whatever can be refused is refused before each.
    published = _published(destination)
    built = target.build(project, out)
    changes.find_same(published, built.wheel.name, built.sha256)
    destination.deliver(project, _validated(built.wheel, destination.policy), as_json)


def _published(destination: Destination) -> tuple[Entry, ...]:
    if destination.folder is None:
        return ()
    with destination.folder.writing(create=True) as wheels:
        return wheels


def _validated(wheel: Path, policy: Policy) -> Admitted:
    report = gate.path_beside(wheel)
    if report.exists():
        try:
            admitted = admit(wheel, policy)
        except (InputError, VerdictError) as error:
            progress.say(f"The last report will not do. {str(error).splitlines()[0]}")
        else:
            progress.say(f"Using the report of these same bytes: {report}")
            return admitted
    if policy.require_gpu and not real_gpus(user_cache()):
        raise VerdictError(
            "--require-gpu needs a real GPU, and the NVIDIA driver lists none.",
            f"Run the matrix on a machine that has one, and put its report at {report}.",
        )
    write_report(wheel)
    return admit(wheel, policy)
