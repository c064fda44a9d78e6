"""Real wheels, built once in the user's own cache."""

import contextlib
import functools

import pytest

from tests.support import NEWEST
from tests.wheels.harness import Installed


@pytest.fixture(scope="session")
def install(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    return functools.cache(
        lambda line, kind="wheel": Installed.create(line, shared / f"{kind}-{line}", kind)
    )


@pytest.fixture(scope="session", params=["2.3", pytest.param(NEWEST, marks=pytest.mark.slow)])
def installed(request, install):
    return install(request.param)


@pytest.fixture(scope="session")
def stock(installed):
    """The oracle: the stock wheel on one thread."""
    with installed.worker(1, PYTHONPATH=installed.stock, TF_ENABLE_ONEDNN_OPTS=0) as caller:
        assert caller.worker.ask("tallies") == {}
        yield caller


@pytest.fixture(scope="session")
def workers(installed):
    """The +det wheel with the switch on, by thread count."""
    with contextlib.ExitStack() as stack:
        # With no inter-op pool, the calling thread does not flush subnormals but its helpers do.
        # Later lines insist on a pool.
        pool = -1 if installed.release.line == "2.3" else 0
        yield {
            threads: stack.enter_context(installed.worker(threads, inter, TF_DETERMINISTIC_OPS=1))
            for threads, inter in [(1, 0), (2, 0), (8, pool)]
        }


@pytest.fixture(scope="session")
def simulated(installed):
    with installed.simulated() as caller:
        yield caller


@pytest.fixture(params=["cpu", "simulated-gpu"])
def ours(request, workers, simulated):
    return workers[2] if request.param == "cpu" else simulated


@pytest.fixture(scope="session")
def devices_2_3(install):
    """The CPU and the simulated GPU of the line that has most backports, with the switch on."""
    with install("2.3").worker(2, TF_DETERMINISTIC_OPS=1) as cpu, install("2.3").simulated() as gpu:
        yield cpu, gpu
