from samebits.base.project import Project
from samebits.model.release.table import rows
from tests.lines import table


def pytest_addoption(parser):
    parser.addoption("--lines", default="", help="Only these, such as '2.8 2.15 nightly'.")


def pytest_generate_tests(metafunc):
    left = [row for row in rows(Project.own()) if not table.is_current(row.line)]
    every = [row.line if row.wheel else "nightly" for row in left]
    metafunc.parametrize("line", metafunc.config.getoption("--lines").split() or every)
