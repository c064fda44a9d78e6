"""The command line: the one public interface. It parses, calls a stage, and prints."""

import errno
import signal
import sys
from typing import NoReturn

import click

from samebits.base.errors import SamebitsError, ToolError
from samebits.base.project import Project
from samebits.cli.apply import apply
from samebits.cli.audit import audit
from samebits.cli.bench import bench
from samebits.cli.cache import cache
from samebits.cli.fetch import fetch
from samebits.cli.gpu_kit import gpu_kit
from samebits.cli.index import index
from samebits.cli.matrix import matrix
from samebits.cli.patches import patches
from samebits.cli.pr import pr
from samebits.cli.publish import publish
from samebits.cli.render import render
from samebits.cli.report import reports
from samebits.cli.rerun import rerun
from samebits.cli.simulate import simulate
from samebits.cli.wheel import wheel

_INTERRUPTED = 130


@click.group(
    commands=[
        wheel,
        matrix,
        bench,
        publish,
        index,
        pr,
        reports,
        rerun,
        audit,
        simulate,
        gpu_kit,
        patches,
        render,
        apply,
        fetch,
        cache,
    ]
)
@click.help_option("-h", "--help")
@click.version_option(package_name="samebits", prog_name="samebits")
def samebits() -> None:
    """Build TensorFlow wheels whose training repeats bit for bit."""


def run(arguments: list[str], project: Project) -> int:
    """Returns the exit code."""
    try:
        code = samebits.main(arguments, "samebits", obj=project, standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        click.echo("Interrupted. Nothing half-made was kept.", err=True)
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
