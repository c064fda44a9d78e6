import json
from pathlib import Path

import pytest

from samebits.shipping.pr.record import Folder


@pytest.mark.parametrize("sample", ["tested", "untested"])
def test_a_record_in_format_1_opens_whole(sample):
    folder = Path(__file__).with_name("format-1") / sample
    stored = json.loads((folder / "pull-request.json").read_text())
    assert stored == Folder(folder).record().model_dump(mode="json", exclude_unset=True)
