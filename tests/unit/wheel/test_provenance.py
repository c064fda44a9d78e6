import zipfile
from pathlib import Path

from samebits.building.wheel.provenance import Provenance
from tests.support import write_miniature_wheel

STEM = "tensorflow-2.3.4+det.3"


def test_a_released_wheels_provenance_opens_whole(tmp_path):
    stored = Path(__file__).with_name("format-1").joinpath("samebits.json").read_bytes()
    wheel = write_miniature_wheel(tmp_path / f"{STEM}-cp38-cp38-linux_x86_64.whl", STEM)
    with zipfile.ZipFile(wheel, "a") as archive:
        archive.writestr(f"{STEM}.dist-info/samebits.json", stored)
    provenance = Provenance.read(wheel)
    assert provenance.to_bytes() == stored
    assert provenance.stock.filename.startswith("tensorflow-2.3.4-cp38")
