import http.client
import json
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import quote, urljoin, urlsplit

import pytest

from samebits import cli
from samebits.base.project import Project
from tests.unit.index import makers
from tests.unit.index.clients import serving

JSON, HTML = (f"application/vnd.pypi.simple.v1+{kind}" for kind in ("json", "html"))
PROJECT = "/simple/tensorflow-gpu/"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """An index with a secret beside it, and links to that within."""
    outside = tmp_path_factory.mktemp("site")
    root, wheel = outside / "index", makers.wheel(outside, name="tensorflow_gpu")

    def change(*words):
        assert cli.run(["index", *map(str, words), f"--index={root}"], Project.own()) == 0

    change("add", wheel)
    (outside / "secret").write_text("A secret.")
    (root / "file-link").symlink_to(outside / "secret")
    (root / "folder-link").symlink_to(outside)
    (root / "loop").symlink_to("loop")
    (outside / "current").symlink_to(root)
    with serving(outside / "current") as url:
        yield SimpleNamespace(
            url=url, root=root, wheel=wheel, path=PROJECT + quote(wheel.name), change=change
        )


@pytest.fixture
def ask(site):
    """Sends the path as it is written."""

    def request(path, method="GET", **headers):
        with closing(http.client.HTTPConnection(urlsplit(site.url).netloc)) as connection:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, headers=named)
            with connection.getresponse() as response:
                response.body = response.read()
        return response

    return request


def test_it_listens_on_loopback_and_serves_the_home_page(site, ask):
    assert urlsplit(site.url).hostname == "127.0.0.1"
    home = ask("/")
    assert home.headers["Content-Type"] == "text/html; charset=utf-8"
    assert home.body == (site.root / "index.html").read_bytes()
    assert json.loads(ask("/simple/index.json").body)["projects"] == [{"name": "tensorflow-gpu"}]


@pytest.mark.parametrize(
    ("accept", "given"),
    [
        (None, "text/html"),
        ("*/*", "text/html"),
        (f"{JSON}, {HTML}; q=0.1, text/html; q=0.01", JSON),
        (f"{JSON};q=0.2, {HTML};q=0.9", HTML),
        (f"{JSON};q=0, text/*;q=0.1", "text/html"),
        ("text/html;q=0, */*", JSON),
        ("application/vnd.pypi.simple.latest+json", JSON),
    ],
)
@pytest.mark.parametrize("path", ["/simple/", PROJECT])
def test_a_client_gets_the_form_that_it_likes_best(site, ask, path, accept, given):
    response = ask(path, **{"Accept": accept} if accept else {})
    assert (response.headers.get_content_type(), response.headers["Vary"]) == (given, "Accept")
    page = site.root / path[1:] / ("index.json" if given == JSON else "index.html")
    assert response.body == page.read_bytes()


@pytest.mark.parametrize("accept", ["image/png", "application/vnd.pypi.simple.v2+json", "*/*;q=0"])
def test_a_client_that_takes_no_form_is_told(ask, accept):
    assert ask(PROJECT, Accept=accept).status == 406


@pytest.mark.parametrize(
    ("path", "canonical"),
    [("/simple", "/simple/"), (PROJECT[:-1], PROJECT), ("/simple/TensorFlow_GPU/", PROJECT)],
)
def test_a_redirect_keeps_a_proxys_prefix(ask, path, canonical):
    response = ask(path)
    assert response.status == 301
    assert urljoin(f"/prefix{path}", response.headers["Location"]) == f"/prefix{canonical}"


def test_head_and_ranges(site, ask):
    data = site.wheel.read_bytes()
    assert ask(site.path).body == ask(site.path.replace("%2B", "+")).body == data
    head = ask(site.path, "HEAD").headers
    assert (head["Content-Length"], head["Accept-Ranges"]) == (str(len(data)), "bytes")
    for text, part in {"2-9": data[2:10], "-22": data[-22:], "100-": data[100:]}.items():
        response = ask(site.path, Range=f"bytes={text}", If_Range=head["ETag"])
        assert (response.status, response.body) == (206, part)
    assert response.headers["Content-Range"] == f"bytes 100-{len(data) - 1}/{len(data)}"
    assert ask(site.path, Range="bytes=2-9", If_Range='"stale"').body == data
    assert ask(site.path, Range=f"bytes={len(data)}-").status == 416


def test_a_yank_reaches_a_client_that_caches(site, ask):
    first = ask(PROJECT).headers
    assert first["Cache-Control"] == "no-cache"
    assert ask(PROJECT, If_None_Match=first["ETag"]).status == 304
    site.change("yank", site.wheel, "--reason=Slow.")
    assert b"Slow." in ask(PROJECT, If_None_Match=first["ETag"]).body


@pytest.mark.parametrize(
    "path",
    [
        "/../secret",
        "/simple/../../secret",
        "/%2e%2e/secret",
        "/simple/..%2f..%2fsecret",
        "/simple/../",
        "/..\\secret",
        "/{outside}/secret",
        "/%2f{outside}/secret",
        "/file-link",
        "/folder-link/secret",
        "/loop",
        "/.samebits/lock",
        "/reports/",
        "/simple/numpy/",
        "/index.html%00",
        "/%ff",
        pytest.param("/" + "a" * 5000, id="long"),
    ],
)
def test_nothing_else_is_served(site, ask, path):
    assert ask(path.format(outside=site.root.parent)).status == 404


def test_nothing_can_be_written(site, ask):
    assert {ask(site.path, method).status for method in ("PUT", "POST", "DELETE")} == {405}


def test_a_port_that_is_taken_is_explained(site, samebits):
    result = samebits("index", "serve", "--index", site.root, "--port", urlsplit(site.url).port)
    assert result.code == 2
    assert "Choose another --host or --port" in result.err


def test_an_empty_host_does_not_mean_every_address(samebits):
    assert "must name an address" in samebits("index", "serve", "--index=none", "--host=").err


def test_other_commands_import_neither_the_server_nor_twine():
    script = "import sys, samebits.cli; print(*{'werkzeug', 'twine'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script]) == b"\n"
