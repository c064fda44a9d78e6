"""kill_at_every_step.py START OUT WORD...

For N from 0, copies the folder START to OUT/N, runs samebits on that index, and sends it SIGKILL
just before its Nth step on the file system. It stops after the first run that ends by itself.
"""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

from samebits import cli
from samebits.base.project import Project

CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.link", "os.symlink", "os.chmod")


def run_until(fatal, root, words):
    steps = itertools.count()

    def before(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in CHANGES) and next(steps) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(before)
    os._exit(cli.run([*words, "--index", str(root)], Project.own()))


def main(start, out, *words):
    os.fsync = lambda _: None  # It is slow, and a kill leaves the page cache intact.
    # One whole run first, so that no fork has to import modules or compile templates.
    warm = shutil.copytree(start, f"{out}-warm")
    cli.run([*words, "--index", warm], Project.own())
    for step in itertools.count():
        root = shutil.copytree(start, Path(out, str(step)))
        if (child := os.fork()) == 0:
            run_until(step, root, words)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code != -signal.SIGKILL:
            sys.exit(code)


if __name__ == "__main__":
    main(*sys.argv[1:])
