import hashlib
import json
import re
import zipfile
from urllib.parse import unquote

import pytest
from packaging.utils import canonicalize_name

from samebits.base import digests
from tests.unit.index import makers
from tests.unit.index.clients import Page
from tests.unit.index.makers import CROP, HOSTILE, NEAREST


def as_json(folder):
    return json.loads((folder / "index.json").read_text())


def test_html_and_json_describe_the_wheel_and_its_metadata(published, wheel):
    with zipfile.ZipFile(wheel) as archive:
        metadata = archive.read("tensorflow-2.3.4+det.1.dist-info/METADATA")
    assert published.with_suffix(".whl.metadata").read_bytes() == metadata
    sha256, of_metadata = digests.of_file(wheel), hashlib.sha256(metadata).hexdigest()
    url = wheel.name.replace("+", "%2B")

    assert 'data-requires-python="&gt;=3.7"' in published.with_name("index.html").read_text()
    assert Page(published.with_name("index.html")).links == [
        {
            "href": f"{url}#sha256={sha256}",
            "data-requires-python": ">=3.7",
            "data-core-metadata": f"sha256={of_metadata}",
            "data-dist-info-metadata": f"sha256={of_metadata}",
        }
    ]
    page = as_json(published.parent)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", page["files"][0].pop("upload-time"))
    assert page == {
        "meta": {"api-version": "1.1"},
        "name": "tensorflow",
        "versions": ["2.3.4+det.1"],
        "files": [
            {
                "filename": wheel.name,
                "url": url,
                "hashes": {"sha256": sha256},
                "requires-python": ">=3.7",
                "core-metadata": {"sha256": of_metadata},
                "size": wheel.stat().st_size,
                "yanked": False,
            }
        ],
    }


def test_names_are_normalised_and_every_link_is_relative_and_leads_somewhere(index, root, tmp_path):
    names = ["tensorflow_gpu", "tf_nightly", "Vendor.TensorFlow"]
    for name in names:
        index("add", makers.wheel(tmp_path, name=name, python=None))
    projects = [canonicalize_name(name) for name in names]
    assert as_json(root / "simple")["projects"] == [{"name": name} for name in projects]
    assert Page(root / "simple/index.html").links == [{"href": f"{name}/"} for name in projects]
    assert "requires-python" not in as_json(root / "simple/tf-nightly")["files"][0]
    for page in root.rglob("index.html"):
        for link in Page(page).links:
            assert not re.search(r"^/|[+:]", link["href"])
            assert (page.parent / unquote(link["href"].partition("#")[0])).exists()


def test_the_home_page_has_patches_devices_report_and_install_lines(published, root):
    page = Page(root / "index.html")
    assert f"{NEAREST} ResizeNearestNeighborGrad CPU, simulated GPU {CROP}" in page.text
    assert "Other patches overlay-runtime" in page.text
    assert "pip install --extra-index-url THIS_PAGE/simple/ tensorflow==2.3.4+det.1" in page.text
    assert "uv pip install --index THIS_PAGE/simple/ tensorflow==2.3.4+det.1" in page.text
    assert "unproven" not in page.text
    assert "3 patches and models repeated on the CPU , 3 on the simulated GPU" in page.text
    assert re.search("Not proven Nothing ran on a real GPU.*cuDNN.*XLA refused", page.text)
    (report,) = [link["href"] for link in page.links if link["href"].endswith(".html")]
    assert digests.of_file(published) in (root / unquote(report)).read_text()


@pytest.mark.parametrize("options", [{}, {"gpu": "H100", "on_gpu": ()}])
def test_a_gpu_that_ran_nothing_is_not_shown(index, wheel, root, options):
    makers.write_report(wheel, **options)
    index("add", wheel)
    text = Page(root / "index.html").text
    assert (text.count("real GPU"), text.count("Nothing ran on a real GPU")) == (1, 1)
    assert "H100" not in text


def test_hardware_and_unproven_marks_go_to_the_patches_that_have_them(index, wheel, root):
    makers.write_report(wheel, makers.leave_unproven, gpu="H100", on_gpu=[CROP])
    index("add", wheel, "--allow-unproven")
    text = Page(root / "index.html").text
    assert "ResizeNearestNeighborGrad CPU, simulated GPU unproven" in text
    assert "CropAndResizeGradBoxes CPU, simulated GPU, real GPU u-net" in text
    assert "2 on the simulated GPU , 1 on the real GPU (H100)" in text
    assert (
        f"Not proven {NEAREST} : the unpatched wheel failed no test. Some patches did not" in text
    )


def test_a_reason_and_a_gpus_name_stay_text(index, wheel, root):
    makers.write_report(wheel, gpu="<img src=x>")
    index("add", wheel)
    index("yank", wheel, "--reason", HOSTILE)
    home, folder = Page(root / "index.html"), root / "simple/tensorflow"
    assert f"Yanked: {HOSTILE}" in home.text
    assert "pip install" not in home.text
    assert (home.tags.count("script"), home.tags.count("img")) == (1, 0)
    assert (folder / "index.html").read_bytes().isascii()
    assert [link["data-yanked"] for link in Page(folder / "index.html").links] == [HOSTILE]
    assert as_json(folder)["files"][0]["yanked"] == HOSTILE
    assert HOSTILE in index("list").out
