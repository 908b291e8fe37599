"""The commands for students and teachers."""

from pathlib import Path
from typing import Literal

import click

from ..errors import InputError
from ..messages import Language, _
from ..score.save import save_export
from . import flags
from .language import described, say
from .runs import opened_run, run_argument
from .screen import write_result

_FORMAT_OF_SUFFIX = {".md": "markdown", ".tex": "latex"}
_log_base = click.option(
    "--log-base",
    type=click.Choice(("2", "e", "10")),
    default="2",
    show_default=True,
    help=say(_("The base of the logarithms.")),
)


def _node_or_all(text: str) -> int | Literal["all"]:
    if text.lower() == "all":
        return "all"
    if not text.removeprefix("-").isdecimal():
        raise InputError(_("NODE is a node's number, or all; got {given!q}.", given=text))
    return int(text)


@click.command(
    **described(
        _("Show one node's arithmetic, step by step."),
        _("The root is node 0. With all for NODE, it is the whole worked solution."),
    )
)
@run_argument
@click.argument("node", default="0")
@click.option(
    "--format",
    type=click.Choice(("text", "markdown", "latex")),
    help=say(_("Default: text, or as --out ends.")),
)
@_log_base
@click.option("--out", metavar="FILE", help=say(_("The file to write. Default: standard output.")))
@flags.lang
def explain(
    run_path: str, node: str, format: str | None, log_base: str, out: str | None, lang: Language | None
) -> None:
    from ..report.explanation import explanation, written
    from ..report.explanation.blocks import as_lines
    from ..report.terminal.lines import show
    from ..report.worksheet.logarithm import logarithm

    suffix = Path(out or "").suffix.lower()
    format = format or _FORMAT_OF_SUFFIX.get(suffix, "text")
    with opened_run(run_path, lang) as opened:
        if suffix in (".docx", ".doc", ".pdf"):
            raise InputError(
                _(
                    "--out writes .txt, .md or .tex. pandoc makes a Word file of the .md, "
                    "and xelatex a PDF of the .tex."
                )
            )
        blocks = explanation(opened.file, _node_or_all(node), opened.file.lang, logarithm(log_base))
        if out is not None:
            save_export(written(blocks, format), Path(out).expanduser())
        elif format == "text":
            show(as_lines(blocks))
        else:
            write_result(written(blocks, format))


COMMANDS = (explain,)
