from samebits.base.project import Project
from samebits.model.release.table import rows


def pytest_addoption(parser):
    parser.addoption("--lines", default="", help="Only these, such as '2.8 2.15 nightly'.")


def pytest_generate_tests(metafunc):
    every = [row.line if row.wheel else "nightly" for row in rows(Project.own())]
    metafunc.parametrize("line", metafunc.config.getoption("--lines").split() or every)
