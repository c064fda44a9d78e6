import click

from samebits.cli.pr_prepare import prepare
from samebits.cli.pr_send import send


@click.group(commands=[prepare, send])
def pr() -> None:
    """Offer a patch to TensorFlow, as a pull request."""
