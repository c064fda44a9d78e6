"""Adds a line to the notes of the release that master is working toward."""

import re
import textwrap

from samebits.base.errors import DoesNotApplyError

PATH = "RELEASE.md"
HEADING = "Bug Fixes and Other Changes"
CHECKED = "matched punittiwari50/tensorflow-tensorflow@7cc7ba55"

# From the heading to the last text before the next one, and not past the first release.
_SECTION = re.compile(
    rf"^# Release (?:(?!^# ).)*?^#+ {HEADING}(?:(?!^#).)*?(?=\s*(?:^#|\Z))",
    re.MULTILINE | re.DOTALL,
)


def with_note(notes: str | None, note: str) -> str:
    first = re.search(r"^# Release ", notes or "", re.MULTILINE)
    section = _SECTION.match(notes, first.start()) if notes and first else None
    if notes is None or section is None:
        raise DoesNotApplyError(
            f"{PATH} has no heading {HEADING!r} in its first release.",
            "Nothing was changed. Check that the branch is upstream's master.",
        )
    item = textwrap.fill(
        " ".join(note.split()),
        80,
        initial_indent="* ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    added = f"\n\n{item}".replace("\n", "\r\n" if "\r\n" in section[0] else "\n")
    return notes[: section.end()] + added + notes[section.end() :]
