"""`python -m MODULE`, forked from a process that has done the imports, which take a second."""

import multiprocessing
import os
import runpy
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "samebits.cli.index",
        "samebits.shipping.index.server",
        "pip._internal.commands.install",
        "pip._internal.resolution.resolvelib.resolver",
    ]
)


class Fork:
    """`output` has both of its streams."""

    def __init__(self, module, *arguments, env=os.environ):
        reader, writer = _CONTEXT.Pipe(duplex=False)
        command = [module, *map(str, arguments)]
        self.process = _CONTEXT.Process(target=_run, args=(command, dict(env), writer), daemon=True)
        with reader, writer:
            self.process.start()
            self.output = os.fdopen(os.dup(reader.fileno()))

    def finish(self):
        """Returns the exit code, and the rest of the output."""
        with self.output:
            text = self.output.read()
        self.process.join()
        return self.process.exitcode, text


def _run(command, env, writer):
    for stream in (sys.stdout, sys.stderr):
        os.dup2(writer.fileno(), stream.fileno())
    os.environ.clear()
    os.environ.update(env)
    sys.argv = command
    runpy.run_module(command[0], run_name="__main__")
