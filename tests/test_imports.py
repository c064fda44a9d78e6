"""Imports point one way."""

import ast
import graphlib

from tests.support import ROOT

PACKAGE = ROOT / "tools" / "samebits"


def imports():
    """Pairs of a module's path, and the stage of samebits or the library that it imports."""
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    name = (prefix + alias.name).removeprefix("samebits.")
                    yield path.relative_to(PACKAGE), name.split(".")[0]


def test_the_stages_form_no_cycle():
    graph = {}
    for path, imported in imports():
        stage = path.parts[0].removesuffix(".py")
        graph.setdefault(stage, set()).update({imported} - {stage})
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("release") < order.index("matrix") < order.index("cli")


def test_only_the_matrix_the_benchmark_and_its_own_command_use_the_simulator():
    users = {path for path, imported in imports() if imported == "simulator"}
    assert {str(p) for p in users if p.parts[0] not in ("simulator", "matrix", "bench")} == {
        "cli/simulate.py"
    }


def test_tensorflow_is_imported_only_inside_a_wheels_environment():
    users = {str(path.parent) for path, imported in imports() if imported == "tensorflow"}
    assert users == {"runner/inside", "rerun/inside/_samebits_watch"}
