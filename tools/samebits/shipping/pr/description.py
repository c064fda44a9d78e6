"""A pull request's description. Every figure in it is counted from the evidence."""

import re
from collections.abc import Sequence

from samebits.base import pages
from samebits.base.project import Project
from samebits.shipping.pr.change import Change
from samebits.shipping.pr.evidence import Build, KitResults
from samebits.shipping.pr.record import Trial

# A number after # is left to link to upstream's issue, and an underscore inside a word is inert.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$]|#(?!\d)|(?<![^\W_])_|_(?![^\W_])")


def as_text(value: object) -> str:
    """One line that GitHub shows as it is, and that mentions nobody."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split())).replace("@", "@<!-- -->")


def render(
    project: Project,
    change: Change,
    builds: Sequence[Build],
    kit: KitResults | None,
    trial: Trial | None,
    own_commits: Sequence[str],
    base: Change | None,
) -> str:
    page = pages.template(
        project, "pull_request.md.j2", finalize=as_text, keep_trailing_newline=True
    )
    real = [found for build in builds for found in build.results if found.gpu is not None]
    return page.render(
        change=change,
        builds=builds,
        kit=kit,
        trial=trial,
        own_commits=own_commits,
        base=base,
        ran_on_hardware=bool((trial and trial.gpu) or (not change.own and (real or kit))),
    )
