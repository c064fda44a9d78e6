"""Every way that samebits stops, each with its exit code."""

from pathlib import Path

from samebits.base import credentials


class SamebitsError(Exception):
    """A cause, what to do about it, and where to read more."""

    exit_code: int

    def __init__(self, cause: str, remedy: str = "", log: Path | None = None) -> None:
        lines = filter(None, [cause, remedy, f"Log: {log}" if log else ""])
        super().__init__(credentials.hidden("\n".join(lines)))


class VerdictError(SamebitsError):
    """The work was done, and the answer is no."""

    exit_code = 1


class DoesNotApplyError(VerdictError):
    """A patch does not fit the tree."""


class InputError(SamebitsError):
    """An argument, or a file that the user wrote, is wrong."""

    exit_code = 2


class ToolError(SamebitsError):
    """A tool, a download or the machine failed."""

    exit_code = 3
