from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.lock import read_lock
from samebits.running.simulator import terms
from samebits.running.simulator.machine import Simulator


def test_nvidias_terms_are_named_once_before_the_simulator_exists(tmp_path, capsys):
    project, fresh = Project.own(), Cache(tmp_path)
    compilers = conda.install(read_lock(project, "compilers"), Cache.of_user())
    fresh.path("toolchains", compilers.name).symlink_to(compilers)
    capsys.readouterr()
    for _ in range(2):
        Simulator.install(project, fresh)
    assert capsys.readouterr().err == f"{terms.NOTICE}\nBuilding the simulated GPU ...\n"
