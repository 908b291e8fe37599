"""`gaintree app`. Only this command imports the web framework."""

import warnings

import click

from ..base.messages import Language, _
from ..cli import flags
from ..cli.language import described, say
from ..cli.screen import tell


@click.command(
    **described(
        _("Open the app in a browser: paste a table, click to split, check your figures."),
        _("Only this computer can reach it. It writes under out/app."),
    )
)
@click.argument("source", metavar="[SOURCE|RUN]", required=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help=say(_("Default: 8642, or else a free one."))
)
@click.option("--no-browser", is_flag=True, help=say(_("Only print the address.")))
@flags.lang
def app(source: str | None, port: int | None, no_browser: bool, lang: Language | None) -> None:
    from .server import serve

    def announce(address: str) -> None:
        print(address, flush=True)
        tell(say(_("The app is at this address. Keep this window open; Ctrl-C stops it.")))

    # The pages say what the Python API warns of.
    warnings.simplefilter("ignore", UserWarning)
    serve(source, port, lang, announce, opens_browser=not no_browser)
