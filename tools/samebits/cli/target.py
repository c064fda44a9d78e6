"""The options that say which wheel is meant, and how to build it."""

import dataclasses
import functools
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from samebits.base import progress
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.building.compile.flags import BazelFlags
from samebits.building.pipeline.delivery import Built
from samebits.building.pipeline.overlay import Overlay
from samebits.building.pipeline.source import Source
from samebits.cli.common import DIST, FILE, offline_option, patches_option, user_cache, warn
from samebits.model.release import choose, wanted

Command = Callable[..., None]


@dataclass(frozen=True)
class Target:
    tf: str | None = None
    src: str | None = None
    python: str | None = None
    from_wheel: Path | None = None
    bazel_flags: tuple[str, ...] = ()
    bazel_startup_flags: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.src and self.from_wheel:
            raise click.UsageError("Give --src or --from-wheel, not both.")

    @property
    def is_named(self) -> bool:
        return bool(self.tf or self.src or self.from_wheel)

    @property
    def flags(self) -> BazelFlags:
        return BazelFlags(self.bazel_startup_flags, self.bazel_flags)

    def overlay(self, project: Project) -> Overlay:
        python = self.python and choose.python_version(project, self.python)
        if self.from_wheel:
            stock = choose.from_file(project, self.from_wheel.expanduser())
            name = stock.name
            asked = wanted.parse(self.tf) if self.tf else None
            is_other = asked and not asked.names(name.version)
            if is_other or python not in (None, name.python):
                raise InputError(
                    f"{stock.filename} is TensorFlow {name.version} for Python {name.python}.",
                    "With --from-wheel, name no other version or Python.",
                )
        else:
            stock = choose.from_index(project, user_cache(), self.tf or "", python)
        overlay = Overlay.of(project, user_cache(), stock)
        warn(overlay.patch_set.release.warning)
        return overlay

    def source(self, project: Project) -> Source:
        assert self.src
        source = Source.of(project, user_cache(), self.src, self.tf)
        warn(source.release.warning, *source.warnings())
        return source

    def python_for(self, source: Source) -> str:
        if self.python:
            return choose.python_version(source.project, self.python)
        return choose.default_python(source.project, source.release)

    def build(self, project: Project, out: Path = DIST) -> Built:
        if self.src:
            source = self.source(project)
            return source.build(out, self.python_for(source), self.flags)
        overlay = self.overlay(project)
        if not overlay.patch_set.is_locked:
            progress.say(
                f"The patch set differs from its locked revision, so this is {overlay.version}.\n"
                "`samebits patches lock` gives it a revision of its own."
            )
        if overlay.stock.origin != "table":
            whose = (
                "the index's hash, if it has one" if overlay.stock.origin == "index" else "nothing"
            )
            progress.say(f"{overlay.stock.filename} is not pinned. It is checked against {whose}.")
        return overlay.build(out, self.flags)

    def wheel_or(self, project: Project, wheel: Path | None) -> Path:
        """The wheel that was named, or else this target's, built if it is not up to date."""
        if self.is_named == (wheel is not None):
            raise click.UsageError("Give either a TensorFlow version or --wheel FILE.")
        return wheel or self.build(project).wheel


def _words(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return tuple(word for text in texts for word in shlex.split(text))
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from None


def _flags_option(name: str, what: str) -> Callable[[Command], Command]:
    return click.option(name, metavar="FLAGS", multiple=True, callback=_words, help=what)


tf_argument = click.argument("tf", required=False)
src_option = click.option("--src", metavar="DIR|URL", help="A git checkout of TensorFlow.")
WHICH = [
    tf_argument,
    src_option,
    click.option("--python", metavar="3.N", help="The wheel's Python.  [default: the line's own]"),
    click.option("--from-wheel", metavar="FILE", type=FILE, help="Patch this wheel."),
]
HOW = [
    _flags_option("--bazel-flags", "For `bazel build`, such as --remote_cache=URL."),
    _flags_option("--bazel-startup-flags", "For Bazel, before `build`."),
]


def takes_target(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Adds these options, --patches and --offline. The command gets the project and a Target."""

    def decorate(command: Command) -> Command:
        def with_target(project: Project, /, **arguments: Any) -> None:
            given = {
                field.name: arguments.pop(field.name, None) for field in dataclasses.fields(Target)
            }
            # make passes a variable that is not set as an empty word.
            target = Target(**{name: value for name, value in given.items() if value})
            command(project, target, **arguments)

        decorated: Command = functools.update_wrapper(click.pass_obj(with_target), command)
        for option in reversed([*options, patches_option, offline_option]):
            decorated = option(decorated)
        return decorated

    return decorate
