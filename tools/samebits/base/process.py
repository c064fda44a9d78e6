"""Runs other programs. Their output goes to a log, and they never outlive us."""

import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from samebits.base import credentials
from samebits.base.errors import ToolError

_SHOWN_LINES = 8
_SECONDS_TO_STOP = 10
_LITTLE_SPACE = 1 << 30


def run(
    command: Sequence[str | Path],
    *,
    log: Path,
    failure: str,
    remedy: str = "",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> str:
    """Returns standard output. `env` is the whole environment, if given."""
    words = [str(word) for word in command]
    with _logging(log, words) as file:
        with subprocess.Popen(
            words,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=file,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as child:
            try:
                output, _ = child.communicate()
            except BaseException:
                _stop(child)
                raise
        if child.returncode == 0:
            return output
        file.write(output)
    raise ToolError(f"{failure}\n{_gist(log, child.returncode)}", remedy, log)


@contextmanager
def serving(
    command: Sequence[str | Path], *, log: Path, env: Mapping[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    """A program to talk to through its standard input and output. It is killed afterwards."""
    pipe = subprocess.PIPE
    with log.open("w") as file:
        print("$", shlex.join(map(str, command)), file=file, flush=True)
        child = subprocess.Popen(
            command, env=env, stdin=pipe, stdout=pipe, stderr=file, start_new_session=True
        )
    with suppress(BrokenPipeError), child:
        try:
            yield child
        finally:
            kill(child)


def capture(
    command: Sequence[str], env: Mapping[str, str], stdout: Path, stderr: Path
) -> subprocess.Popen[bytes]:
    """Runs the user's own command, and ends whatever it leaves behind."""
    with stdout.open("wb") as out, stderr.open("wb") as err:
        child = subprocess.Popen(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
    with child:
        try:
            # Unreaped, it keeps its group's number from being used again.
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        finally:
            kill(child)
    return child


def tail(path: Path, count: int) -> list[str]:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1000 * count))
        lines = file.read().decode(errors="replace").splitlines()
    return [line[:500] for line in lines if line.strip()][-count:]


def hand_over(command: Sequence[str], env: Mapping[str, str]) -> int:
    """Runs the user's own command on our terminal, and returns its status as a shell would."""
    with subprocess.Popen(command, env=env) as child:
        # The terminal sends Ctrl-C to both of us, and it is the command's to handle.
        previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            status = child.wait()
        finally:
            signal.signal(signal.SIGINT, previous)
            child.terminate()
    return status if status >= 0 else 128 - status


def kill(child: subprocess.Popen[bytes]) -> None:
    if child.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)


def last_words(log: Path, status: int) -> str:
    """How a program ended, in one line."""
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines()[1:]]
    last = next(filter(None, reversed(lines)), "")[:400]
    return (
        f"{signal.strsignal(-status)}. {last}".strip() if status < 0 else last or f"exit {status}"
    )


def environment_without(*prefixes: str) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}


@contextmanager
def _logging(log: Path, words: Sequence[str]) -> Iterator[TextIO]:
    try:
        with log.open("w") as file:
            print("$", credentials.hidden(shlex.join(words)), file=file, flush=True)
            yield file
    finally:
        # The program may have repeated its arguments, or its own settings.
        text = log.read_text(errors="replace")
        if (cleaned := credentials.hidden(text)) != text:
            log.write_text(cleaned)


def _stop(child: subprocess.Popen[str]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            child.wait(_SECONDS_TO_STOP)
        os.killpg(child.pid, signal.SIGKILL)


def _gist(log: Path, status: int) -> str:
    """A compiler's first errors, or else the last lines."""
    lines = [line for line in log.read_text(errors="replace").splitlines()[1:] if line.strip()]
    errors = [line for line in lines if ": error" in line or ": fatal error" in line]
    shown = errors[:_SHOWN_LINES] or lines[-_SHOWN_LINES:]
    if status < 0:
        shown.append(f"It was killed by a signal: {signal.strsignal(-status)}.")
    # A full disk cuts short the very log that would say so.
    if (free := shutil.disk_usage(log).free) < _LITTLE_SPACE:
        shown.append(f"The cache's disk has only {free >> 20} MiB free, which may be the cause.")
    return "\n".join(f"  {line[:300]}" for line in shown)
