"""Runs a command for each of several TensorFlow versions."""

import contextlib
import functools
import io
import json
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from samebits.base import progress
from samebits.base.errors import SamebitsError, ToolError
from samebits.building.pipeline.target import Target
from samebits.cli.common import Command, print_json, print_table
from samebits.model.release import wanted
from samebits.model.release.table import resolve


def for_each_version(command: Callable[..., str]) -> Command:
    """The command returns a few words on its success. Its exit code is the highest of all."""

    @functools.wraps(command)
    def run(target: Target, **options: Any) -> None:
        versions = wanted.split(target.tf or "")
        if len(versions) < 2:
            command(replace(target, tf=next(iter(versions), None)), **options)
            return
        if target.src or target.from_wheel or options.get("wheel") or options.get("control"):
            raise click.UsageError("A checkout or a wheel is of one version, so name only one.")
        for version in versions:
            resolve(target.project, version)
        outcomes = [_attempt(command, replace(target, tf=one), options) for one in versions]
        if options["as_json"]:
            print_json(versions=outcomes)
        else:
            click.echo()
            rows = [(o["tf"], "FAILED" if o["exit_code"] else "ok", o["summary"]) for o in outcomes]
            print_table(("TENSORFLOW", "RESULT", ""), rows)
        raise click.exceptions.Exit(max(one["exit_code"] for one in outcomes))

    return run


def _attempt(
    command: Callable[..., str], target: Target, options: dict[str, Any]
) -> dict[str, Any]:
    progress.say(f"\nTensorFlow {target.tf}")
    printed, code = io.StringIO(), 0
    try:
        with contextlib.redirect_stdout(printed if options["as_json"] else sys.stdout):
            summary = command(target, **options)
    except (SamebitsError, OSError) as error:
        progress.say(f"Error: {error}")
        summary, code = (
            str(error).partition("\n")[0],
            getattr(error, "exit_code", ToolError.exit_code),
        )
    result = json.loads(printed.getvalue() or "null")
    return {"tf": target.tf, "exit_code": code, "summary": summary, "result": result}
