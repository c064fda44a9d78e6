import json
from pathlib import Path

from samebits.shipping.pr.record import Folder


def test_a_record_in_format_1_opens_whole():
    folder = Path(__file__).with_name("format-1")
    stored = json.loads((folder / "pull-request.json").read_text())
    assert stored.items() <= Folder(folder).record().model_dump(mode="json").items()
