"""Finds what a run printed and which files it wrote, and keeps enough of each to compare."""

import collections
import glob
import itertools
import json
import os
import re
import shutil
import stat
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from samebits.diagnosing.rerun import contents
from samebits.diagnosing.rerun.runs import Run

STREAMS = ("stdout", "stderr")
_NEVER_COMPARED = (
    *("*.py", "*.pyc"),  # Generated code.
    *("*plugins/profile/*", "*.profile-empty"),  # A profiler's timings.
    "*.data-?????-of-?????",  # A checkpoint's index has their checksums.
    *("*saved_model.pb", "*keras_metadata.pb", "*fingerprint.pb"),  # Their order is that of sets.
)
_MOST_IN_A_FOLDER = 10_000  # More is a dataset.
_MOST_SEARCHED = 200_000


class Piece(NamedTuple):
    """A stream, a file, or one member of an archive."""

    name: str
    digest: str
    kept: str  # Its copy in the run's folder. An array has none, since no difference is excused.


def pieces(run: Run) -> list[Piece]:
    return [Piece(*row) for row in run.lines("pieces")]


def collect(run: Run, since: int, ignored: Sequence[str]) -> None:
    """`since` is the file system's time when the run began."""

    paths = (
        os.path.relpath(one) if os.path.isabs(one) else os.path.normpath(one) for one in ignored
    )
    patterns = [own + rest for own in (*ignored, *paths) for rest in ("", "/*", ":*")]

    def counts(name: str) -> bool:
        return not any(fnmatch(name, pattern) for pattern in (*patterns, *_NEVER_COMPARED))

    starts = _files(run, since)
    (run.folder / "paths").write_text(json.dumps(list(starts)) + "\n")
    found = [Piece(name, "", name) for name in STREAMS]
    copies = (run.folder / f"piece-{number}" for number in itertools.count())
    for path, start in sorted(starts.items()):
        name = path.removeprefix(os.getcwd() + os.sep)
        name = f"./{name}" if name in STREAMS else name
        with suppress(OSError):
            parts = contents.parts(Path(path), start, copies) if counts(name) else ()
            found += [Piece(name + member, digest, kept) for member, digest, kept in parts]
    rows = (json.dumps(piece) + "\n" for piece in found if counts(piece.name))
    (run.folder / "pieces").write_text("".join(rows))


def paired(one: Run, other: Run) -> Iterator[tuple[Piece, Piece]]:
    """By name, or else by place in the folders: a name may hold the time. Some have no like."""
    ours, theirs = ({piece.name: piece for piece in pieces(run)} for run in (one, other))
    yield from ((ours[name], theirs[name]) for name in ours if name in theirs)
    groups: dict[str, list[list[Piece]]] = collections.defaultdict(lambda: [[], []])
    for side, (own, opposite) in enumerate([(ours, theirs), (theirs, ours)]):
        for name in own:
            if name not in opposite:
                groups[re.sub("[^/.:]", "", name)][side].append(own[name])
    for sides in groups.values():
        same = set.intersection(*({piece.digest for piece in side} for side in sides))
        for is_same in (True, False):
            left, right = (
                [one for one in side if (one.digest in same) == is_same] for side in sides
            )
            yield from zip(left, right, strict=False)


def only_in(one: Run, other: Run) -> list[Piece]:
    matched = {ours.name for ours, _ in paired(one, other)}
    return [piece for piece in pieces(one) if piece.name not in matched]


def created(run: Run) -> list[str]:
    """The files and folders that were not there before it."""
    return sorted({path for note in run.lines("writes") for path in note["new"]})


@contextmanager
def out_of_the_way(replayed: Run | None, runs: Sequence[Run]) -> Iterator[None]:
    """A replay makes the same time-stamped names, and must not find those of the first run."""
    with ExitStack() as stack:
        for path in _own_paths(replayed, runs) if replayed else ():
            if os.path.lexists(path):
                stack.enter_context(_set_aside(path))
        yield


@contextmanager
def _set_aside(path: str) -> Iterator[None]:
    """Nothing is deleted, since the program may have moved something precious there."""
    tag = uuid.uuid4().hex[:6]
    os.rename(path, f"{path}.first-{tag}")
    try:
        yield
    finally:
        with suppress(FileNotFoundError):
            os.rename(path, f"{path}.replay-{tag}")
        os.rename(f"{path}.first-{tag}", path)


@contextmanager
def preserved(whole: Run | None) -> Iterator[None]:
    """A run that is cut short must not leave its own files in the place of a whole run's."""
    paths = (
        [path for path in next(whole.lines("paths"), ()) if os.path.isfile(path)] if whole else []
    )
    with ExitStack() as stack:
        for number, path in enumerate(paths):
            assert whole
            copy = shutil.copy2(path, whole.folder / f"whole-{number}")
            stack.callback(_put_back, copy, path)
        yield


def _put_back(copy: str | Path, path: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    shutil.copy2(copy, path)
    os.remove(copy)


def _own_paths(run: Run, runs: Sequence[Run]) -> list[str]:
    """Those that it created, where another run created one that is like it but for the name."""

    def likenesses(path: str) -> set[tuple[str, object]]:
        folder, name = os.path.split(path)
        return {(folder, len(name)), (folder, re.sub(r"\d+", "", name))}

    own = set(created(run))
    theirs = {path for other in runs if not other.replays for path in created(other)} - own
    known = {one for path in theirs for one in likenesses(path)}
    return [path for path in sorted(own) if likenesses(path) & known]


def _files(run: Run, since: int) -> dict[str, int]:
    """Each with the offset from which the run wrote it."""

    def changed(paths: Iterable[str]) -> Iterator[str]:
        for path in paths:
            with suppress(OSError):
                about = os.lstat(path)
                if stat.S_ISREG(about.st_mode) and about.st_ctime_ns >= since:
                    yield path

    starts = {note["path"]: note["start"] for note in reversed(list(run.lines("writes")))}
    indexes = (f"{path}.index" for path in starts)  # A checkpoint is named by a prefix.
    new_folders = filter(os.path.isdir, created(run))
    searched = set(changed(_search([os.getcwd(), *new_folders], run.folder.parent))) - set(starts)
    found = [*changed([*starts, *indexes]), *(searched and searched - _held_open())]
    return {path: starts.get(path, 0) for path in found}


def _search(roots: Sequence[str], scratch: Path) -> Iterator[str]:
    """For what native code wrote, which the watcher cannot see. The nearest come first."""
    pending, count = collections.deque(roots), 0
    while pending and count < _MOST_SEARCHED:
        with suppress(OSError), os.scandir(pending.popleft()) as listing:
            entries = list(itertools.islice(listing, _MOST_IN_A_FOLDER))
            count += len(entries)
            if any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
                continue
            for entry in entries:
                if not entry.name.startswith(".") and entry.path != str(scratch):
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        yield entry.path


def _held_open() -> set[str]:
    """The run has ended, so these are another process's, such as a `tee` of our own output."""
    found = set()
    for link in glob.glob("/proc/[0-9]*/fd/*"):
        with suppress(OSError):
            if os.lstat(link).st_mode & stat.S_IWUSR:
                found.add(os.readlink(link))
    return found
