"""The command line: the one public interface. It parses, calls a stage, and prints."""

import errno
import importlib
import signal
import sys
from typing import NoReturn

import click

from samebits.base.errors import SamebitsError, ToolError
from samebits.base.project import Project

_INTERRUPTED = 130

# Each command is the function of its name, in the module of its name. Only the one that runs is
# imported, because importing them all takes over a second.
_COMMANDS = {
    "wheel": "Build a deterministic TensorFlow wheel.",
    "addon": "Build a small add-on that makes the official wheel deterministic.",
    "matrix": "Test whether a wheel gives the same bits on every run.",
    "bench": "Time a wheel's patched ops against the unpatched ones.",
    "publish": "Build a wheel, test it, and add it to a package index.",
    "index": "Manage and serve a package index of tested wheels.",
    "rerun": "Find out why your own program's runs differ.",
    "audit": "List the nondeterministic ops in a saved model or a wheel.",
    "patches": "Inspect, check and maintain the patches.",
    "render": "Write out the patches for one TensorFlow version.",
    "apply": "Commit the patches to a git tree, without building.",
    "pr": "Offer a patch to TensorFlow as a pull request.",
    "report": "Merge the reports of a sharded matrix.",
    "simulate": "Run a command on a simulated GPU.",
    "gpu-kit": "Write a kit that checks the kernels on a real GPU.",
    "fetch": "Download everything that an offline build needs.",
    "cache": "Show or free the disk space that samebits uses.",
}


class _LazyGroup(click.Group):
    """Holds a stand-in for each command, to list it and to suggest it for a misspelling."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, context: click.Context, arguments: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _, rest = super().resolve_command(context, arguments)
        if name is None:  # Only while a shell completes a word.
            return None, None, rest
        word = name.replace("-", "_")
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{word}"), word)
        # Left to itself, click cuts a long summary short. One that it is given, it wraps.
        for part in getattr(command, "commands", {}).values():
            part.short_help = part.help.partition("\n\n")[0]
        return name, command, rest


@click.group(
    cls=_LazyGroup,
    commands=[click.Command(name, short_help=summary) for name, summary in _COMMANDS.items()],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="samebits", prog_name="samebits")
def samebits() -> None:
    """Build TensorFlow wheels whose training repeats bit for bit.

    Start with `samebits wheel 2.3`, and then test that wheel with `samebits matrix 2.3`.
    """


def run(arguments: list[str], project: Project) -> int:
    """Returns the exit code."""
    try:
        code = samebits.main(arguments, "samebits", obj=project, standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        click.echo("Interrupted. No partial output was kept.", err=True)
        return _INTERRUPTED
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Free some space, or set SAMEBITS_CACHE to a folder on a larger disk."
        return _report(ToolError(str(error), remedy if full else ""))
    except SamebitsError as error:
        return _report(error)
    return int(code or 0)


def main() -> NoReturn:
    # Clean up after these as after Ctrl-C, unless they are ignored, as under nohup.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    sys.exit(run(sys.argv[1:], Project.own()))


def _report(error: SamebitsError) -> int:
    click.echo(f"Error: {error}", err=True)
    return error.exit_code
