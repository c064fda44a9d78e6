"""The options that say which wheel is meant, and how to build it."""

import functools
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from samebits.base.project import Project
from samebits.building.compile.flags import BazelFlags
from samebits.building.pipeline.target import Target
from samebits.cli.common import FILE, Command, offline_option, patches_option, user_cache

_OTHER_NAMES = ("--wheel FILE", "--src DIR", "--from-wheel FILE")


def require_named(target: Target) -> Target:
    if not target.is_named:
        context = click.get_current_context()
        options = {option for parameter in context.command.params for option in parameter.opts}
        others = [text for text in _OTHER_NAMES if text.split()[0] in options]
        raise click.UsageError(
            f"Name a TensorFlow version, as in `{context.command_path} 2.3` (TF=2.3 for make).\n"
            f"2.3.1, latest and nightly work too. Or give {' or '.join(others)}."
        )
    return target


def wheel_or_build(wheel: Path | None, target: Target) -> Path:
    """The wheel that was named, or else the target's, built if it is not up to date."""
    if wheel and target.is_named:
        raise click.UsageError("Give either a TensorFlow version or --wheel FILE, not both.")
    return wheel or require_named(target).build().wheel


def _words(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return tuple(word for text in texts for word in shlex.split(text))
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from None


def _flags_option(name: str, what: str) -> Callable[[Command], Command]:
    return click.option(name, metavar="FLAGS", multiple=True, callback=_words, help=what)


tf_argument = click.argument("tf", required=False)
src_option = click.option("--src", metavar="DIR|URL", help="Patch this TensorFlow git checkout.")
_python = click.option("--python", metavar="3.N", help="The wheel's Python, if not the usual one.")
_from_wheel = click.option(
    "--from-wheel", metavar="FILE", type=FILE, help="Patch this local wheel."
)
# As one text, which is how make passes them.
_versions = click.argument("tf", nargs=-1, callback=lambda _, __, words: " ".join(words))
WHICH = [tf_argument, src_option, _python, _from_wheel]
SEVERAL = [_versions, src_option, _python, _from_wheel]
FROM_A_WHEEL = [_versions, _from_wheel]
addon_option = click.option(
    "--addon", "is_addon", is_flag=True, help="Use that version's add-on, not its +det wheel."
)
HOW = [
    _flags_option("--bazel-flags", "Flags for `bazel build`, such as --remote_cache=URL."),
    _flags_option("--bazel-startup-flags", "Bazel's startup flags, which go before `build`."),
]


def takes_target(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Adds these options, --patches and --offline. The command gets a Target."""

    def decorate(command: Command) -> Command:
        def with_target(project: Project, /, **arguments: Any) -> None:
            # make passes a variable that is not set as an empty word.
            tf, src, python, from_wheel = (
                arguments.pop(name, None) or None for name in ("tf", "src", "python", "from_wheel")
            )
            if src and from_wheel:
                raise click.UsageError("Give --src or --from-wheel, not both.")
            flags = BazelFlags(
                arguments.pop("bazel_startup_flags", ()), arguments.pop("bazel_flags", ())
            )
            is_addon = arguments.pop("is_addon", False)
            target = Target(project, user_cache(), tf, src, python, from_wheel, flags, is_addon)
            command(target, **arguments)

        decorated: Command = functools.update_wrapper(click.pass_obj(with_target), command)
        for option in reversed([*options, patches_option, offline_option]):
            decorated = option(decorated)
        return decorated

    return decorate
