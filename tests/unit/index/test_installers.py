"""Real pip and uv, with the commands that the docs and the home page give."""

import re
import subprocess
import sys
import tomllib
import zipfile

import pytest

from samebits.base import digests
from tests.support import ROOT, write_miniature_wheel
from tests.unit.index import makers
from tests.unit.index.clients import Page, install, isolated, serving


@pytest.fixture(params=["pip", "uv"])
def installer(request):
    return request.param


@pytest.fixture
def get(installer, tmp_path_factory):
    return lambda *arguments: install(installer, tmp_path_factory.mktemp("target"), *arguments)


@pytest.fixture(params=["index serve", "a plain server"])
def url(request, published, root, server):
    """One answers in JSON. The other knows only files, and has the index under a prefix."""
    if request.param == "index serve":
        with serving(root) as address:
            yield f"{address}simple/"
    else:
        (server.folder / "team wheels").symlink_to(root)
        yield f"{server.url}/team%20wheels/simple/"


@pytest.fixture
def public(server):
    """In the place of PyPI: stock wheels of the same version, and of a newer one."""
    folder = server.folder / "public/tensorflow"
    folder.mkdir(parents=True)
    for stem in ("tensorflow-2.3.4", "tensorflow-2.4.0"):
        write_miniature_wheel(folder / f"{stem}-{makers.TAG}.whl", stem)
    return f"{server.url}/public/"


def test_the_newest_wheel_that_suits_and_is_not_yanked_is_installed(index, url, get, tmp_path):
    for number, python in [(2, ">=3.7"), (3, ">=3.7"), (4, ">=3.99")]:
        index("add", makers.wheel(tmp_path, f"2.3.4+det.{number}", python=python))
    index("yank", "2.3.4+det.3", "--reason", makers.HOSTILE)
    assert get("--index-url", url, "tensorflow==2.3.4")[1] == ["2.3.4+det.2"]

    output, versions = get("--index-url", url, "tensorflow==2.3.4+det.3")
    assert versions == ["2.3.4+det.3"]
    assert makers.HOSTILE in " ".join(output.split())

    index("unyank", "2.3.4+det.3")
    assert get("--index-url", url, "tensorflow==2.3.4")[1] == ["2.3.4+det.3"]


def test_a_tampered_wheel_is_refused(url, get, published, tmp_path):
    pinned = tmp_path / "requirements.txt"
    pinned.write_text(f"tensorflow==2.3.4+det.1 --hash=sha256:{digests.of_file(published)}")
    assert get("--index-url", url, "--require-hashes", "-r", pinned)[1] == ["2.3.4+det.1"]
    with zipfile.ZipFile(published, "a") as archive:
        archive.writestr("tensorflow/more.py", "")
    for arguments in (["--require-hashes", "-r", pinned], ["tensorflow"]):
        output, versions = get("--index-url", url, *arguments)
        assert versions == []
        assert re.search("DO NOT MATCH THE HASHES|Hash mismatch", output)


def test_a_name_may_be_written_any_way_and_the_folder_needs_no_server(index, root, get, tmp_path):
    index("add", makers.wheel(tmp_path, "1.14.0+det.1", "tensorflow_gpu"))
    assert get("--index-url", f"{root.as_uri()}/simple/", "TensorFlow_GPU")[1] == ["1.14.0+det.1"]


def test_the_home_pages_line_gets_our_wheel_or_none(installer, get, public, published, root):
    prefix = "uv pip install" if installer == "uv" else "pip install"
    line = re.search(rf"{prefix} (\S+) THIS_PAGE/simple/ (\S+)", Page(root / "index.html").text)
    option, pin = line.groups()
    with serving(root) as address:
        assert get("--index-url", public, option, f"{address}simple/", pin)[1] == ["2.3.4+det.1"]
        assert get("--index-url", public, option, f"{address}misspelt/", pin)[1] == []
        # Why the docs insist on the whole version.
        loose = get("--index-url", public, option, f"{address}misspelt/", "tensorflow==2.3.4")
        assert loose[1] == ["2.3.4"]


def test_the_docs_uv_project_locks_our_wheel(public, published, root, tmp_path):
    (example,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/index.md").read_text(), re.DOTALL)
    example = re.sub(r"\+det\.\d+", "+det.1", example)
    example = re.sub(r"==3\.8\.\*", f"==3.{sys.version_info.minor}.*", example)
    with serving(root) as address:
        (tmp_path / "pyproject.toml").write_text(
            example.replace("https://wheels.example/", address)
        )
        command = [sys.executable, "-m", "uv", "lock", "--no-cache", "--python", sys.executable]
        subprocess.run(
            [*command, "--default-index", public], cwd=tmp_path, env=isolated(), check=True
        )
    locked = tomllib.loads((tmp_path / "uv.lock").read_text())["package"]
    (ours,) = [package for package in locked if package["name"] == "tensorflow"]
    assert ours["wheels"][0]["hash"] == f"sha256:{digests.of_file(published)}"
