import pytest

from samebits.base import process
from samebits.base.errors import ToolError


@pytest.mark.parametrize(
    "argument",
    [
        "--remote_cache=https://someone:hunter2@cache.example/a",
        "--remote_cache=https://someone:p@hunter2@cache.example/a",
        "--remote_header=Authorization=Bearer hunter2",
        "--bes_header=x.api-key=hunter2",
        "--remote_cache=https://someone:a/hunter2@cache.example/a",
        "https://conda.example/t/hunter2/conda-forge",
        "https://cache.example/a?b=c&access_token=hunter2",
    ],
)
def test_a_secret_reaches_no_log_or_message(tmp_path, argument):
    command = ["sh", "-c", 'echo "$0" "$1" >&2; false', argument, "--next=kept"]
    with pytest.raises(ToolError) as caught:
        process.run(command, log=tmp_path / "log", failure="It failed.")
    for text in (str(caught.value), (tmp_path / "log").read_text()):
        assert "hunter2" not in text
        assert "--next=kept" in text
