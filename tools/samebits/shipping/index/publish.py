"""Takes a wheel from its build, through its matrix, to an index."""

from pathlib import Path

from samebits.base import progress
from samebits.base.errors import InputError, VerdictError
from samebits.building.pipeline.target import Target
from samebits.shipping.index import changes
from samebits.shipping.index.admission import Admitted, Policy, admit
from samebits.shipping.index.folder import Folder
from samebits.shipping.index.ledger import Entry
from samebits.validating.matrix import session
from samebits.validating.matrix.devices import real_gpus
from samebits.validating.report import gate


def build_and_admit(target: Target, out: Path, folder: Folder | None, policy: Policy) -> Admitted:
    """The build and the matrix take minutes, so whatever can be refused is refused before each."""
    published: tuple[Entry, ...] = ()
    if folder:
        with folder.writing(create=True) as wheels:
            published = wheels
    built = target.build(out)
    changes.find_same(published, built.wheel.name, built.sha256)

    report = gate.path_beside(built.wheel)
    if report.exists():
        try:
            admitted = admit(built.wheel, policy)
        except (InputError, VerdictError) as error:
            progress.say(f"The existing report cannot be used. {str(error).splitlines()[0]}")
        else:
            progress.say(f"Using this wheel's existing report: {report}")
            return admitted
    if policy.require_gpu and not real_gpus(target.cache):
        raise VerdictError(
            "--require-gpu needs a real GPU, and the NVIDIA driver lists none.",
            f"Run the matrix on a machine that has one, and put its report at {report}.",
        )
    session.write_report(target.project, target.cache, built.wheel)
    return admit(built.wheel, policy)
