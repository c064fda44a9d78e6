"""The user's own Bazel flags, which both routes pass on after theirs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BazelFlags:
    startup: tuple[str, ...] = ()
    build: tuple[str, ...] = ()
