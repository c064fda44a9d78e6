import re
import subprocess

from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.lock import read_lock
from tests.support import ROOT


def test_actionlint_passes_the_workflows_and_the_recipe(tmp_path):
    prefix = conda.install(read_lock(Project.own(), "actionlint"), Cache.of_user())
    workflows = list(ROOT.glob(".github/workflows/*.yml"))
    assert workflows
    workflows.append(tmp_path / "recipe.yml")
    recipes = (ROOT / "docs" / "recipes.md").read_text()
    workflows[-1].write_text(re.search(r"(?s)```yaml\n(.*?)```", recipes)[1])
    linted = subprocess.run(
        [prefix / "bin" / "actionlint", *workflows], capture_output=True, text=True
    )
    assert (linted.returncode, linted.stdout) == (0, "")
