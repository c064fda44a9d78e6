import subprocess
import sys

import click
import pytest

from samebits import cli

LOADED = """
import sys
from samebits import cli
assert cli.run(sys.argv[1:], None) == 0
print(*sys.modules)
"""


def every_command():
    for name in cli.samebits.commands:
        _, command, _ = cli.samebits.resolve_command(click.Context(cli.samebits), [name])
        yield [name], command
        for word, part in getattr(command, "commands", {}).items():
            yield [name, word], part


def imported_by(*arguments):
    output = subprocess.check_output([sys.executable, "-c", LOADED, *arguments], text=True)
    return set(output.splitlines()[-1].split())


def test_every_command_has_short_and_uncut_help(samebits):
    for words, command in [([], cli.samebits), *every_command()]:
        result = samebits(*words, "-h")
        assert (result.code, result.out) == (0, samebits(*words, "--help").out)
        assert command.help.split()[0] in result.out
        _usage, _, rest = result.out.partition("\n\n")
        assert "..." not in rest, words


def test_the_first_help_imports_no_command():
    modules = imported_by("--help")
    assert {name for name in modules if name.startswith("samebits.cli.")} == set()
    assert modules.isdisjoint({"pydantic", "rich", "git", "jinja2", "numpy"})


@pytest.mark.parametrize(
    ("command", "slow"),
    [("wheel", {"git", "jinja2", "numpy", "rattler"}), ("publish", {"ml_dtypes", "werkzeug"})],
)
def test_a_commands_help_imports_nothing_slow(command, slow):
    assert imported_by(command, "--help") & slow == set()


def test_a_misspelt_command_gets_a_suggestion(samebits):
    result = samebits("whel")
    assert (result.code, "'wheel'" in result.err) == (2, True)


@pytest.mark.parametrize(
    "command", ["wheel", "matrix", "bench", "fetch", "render", "apply", "publish --index=i"]
)
def test_a_command_with_no_version_shows_what_to_write(samebits, command):
    name = command.split()[0]
    result = samebits(*command.split())
    assert result.code == 2
    assert f"as in `samebits {name} 2.3`" in result.err
    assert ("--wheel FILE" in result.err) == (name in ("matrix", "bench"))
