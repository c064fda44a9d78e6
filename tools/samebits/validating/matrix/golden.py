"""Takes a patch's golden digests from the cells of the matrix that will check them."""

from samebits.base.cache import Cache
from samebits.base.errors import InputError, VerdictError
from samebits.base.project import Project
from samebits.model.cases import catalog, golden
from samebits.validating.matrix import session
from samebits.validating.matrix.plan import Selection
from samebits.validating.matrix.subject import Subject
from samebits.validating.report.model import Report


def record(project: Project, cache: Cache, subject: Subject, name: str) -> list[str]:
    """Adds the digests that are missing, and returns their cases. Any failure writes nothing."""
    patches = [p for p in subject.patches if p.name == name and name in subject.identity.patches]
    cases = [
        case
        for case in catalog.of_patches(patches, subject.release)
        if isinstance(case, catalog.CallCase) or case.is_portable
    ]
    if not cases:
        raise InputError(f"{subject.path.name} lacks {name}, or that patch has no [[calls]].")
    cells = [f"{case.id}/{case.golden_device}/oracle" for case in cases]
    found = digests_in(session.run(project, cache, subject, Selection(groups=[name], cells=cells)))
    golden.add(cases[0].folder, {case.golden_key or case.id: found[case.id] for case in cases})
    return [case.id for case in cases if not case.golden]


def digests_in(report: Report) -> dict[str, str]:
    if failures := [f"  {cell.case}: {cell.patched.message}" for cell in report.failures()]:
        raise VerdictError(
            "\n".join(["No digest was written, because these cases failed:", *failures]),
            "To change a digest that was never released, first delete it from golden.json.",
        )
    return {c.case: c.patched.sha256[: golden.DIGITS] for c in report.cells if c.patched.sha256}
