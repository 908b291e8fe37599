"""The commands for students and teachers."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, cast

import click

from ..base.errors import InputError
from ..base.messages import Language, _, system_language
from ..model.settings import MethodName
from ..store.output_file import save_export
from . import flags
from .flags import opened_run, run_argument
from .language import described, say
from .screen import progress, write_result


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
    type=click.Choice(("text", "markdown", "latex", "docx")),
    help=say(_("Default: text, or as --out ends.")),
)
@click.option(
    "--short",
    is_flag=True,
    help=say(
        _("As a student would hand it in: one attribute in full, tables for the rest, and the tree drawn.")
    ),
)
@click.option(
    "--log-base",
    type=click.Choice(("2", "e", "10")),
    default="2",
    show_default=True,
    help=say(_("The base of the logarithms.")),
)
@click.option("--out", metavar="FILE", help=say(_("The file to write. Default: standard output.")))
@flags.lang
def explain(
    run_path: str,
    node: str,
    format: str | None,
    short: bool,
    log_base: str,
    out: str | None,
    lang: Language | None,
) -> None:
    from ..report.explanation import explanation, format_for, written
    from ..report.lines import show
    from ..report.worksheet.logarithm import logarithm

    path = None if out is None else Path(out).expanduser()
    with opened_run(run_path, lang) as opened:
        format = format_for(format, path)
        if format == "docx" and path is None:
            raise InputError(
                _("A Word file can't be shown here: name a file for it, such as --out solution.docx.")
            )
        run = opened.file
        explained = explanation(run, _node_or_all(node), run.lang, logarithm(log_base), short=short)
        if path is not None:
            save_export(written(explained, format), path)
        elif format == "text":
            show(explained.lines())
        else:
            write_result(cast(str, written(explained, format)))


def _pairs(words: Sequence[str], names: Sequence[str]) -> list[tuple[str, str]]:
    """Splits each NAME=VALUE. If it has several equals signs, the split that gives a known name wins."""
    pairs = []
    for word in words:
        ways = [
            (word[: sign.start()].strip(), word[sign.end() :].strip()) for sign in re.finditer("[=＝]", word)
        ]
        if not ways:
            raise InputError(_("Write NAME=VALUE, with no space around the sign; got {given!q}.", given=word))
        pairs.append(next((way for way in ways if way[0] in names), ways[0]))
    return pairs


@click.command(
    **described(
        _("Check gains that you worked out by hand, and name the slip."),
        _("Give as many digits as you have. D=NUMBER checks the node's own entropy."),
    )
)
@run_argument
@click.argument("answers", metavar="ATTRIBUTE=NUMBER...", nargs=-1, required=True)
@click.option(
    "--node",
    metavar="N|ATTRIBUTE=VALUE",
    help=say(
        _("The node, by its number or its branch. Default: the root, or the node that the figures fit.")
    ),
)
@flags.lang
def check(run_path: str, answers: tuple[str, ...], node: str | None, lang: Language | None) -> int:
    from ..report.lines import show

    with opened_run(run_path, lang) as opened:
        checked = opened.check(" ".join(answers), node)
    show(checked.lines())
    return 0 if checked.is_right else 1


@click.command(**described(_("Show one case's path down the tree, and its answer.")))
@run_argument
@click.argument("cells", metavar="COL=VALUE...", nargs=-1, required=True)
@flags.lang
def ask(run_path: str, cells: tuple[str, ...], lang: Language | None) -> None:
    from ..report.lines import show
    from ..study.ask import ask

    with opened_run(run_path, lang) as opened:
        show(ask(opened.file, _pairs(cells, [each.name for each in opened.tree.attributes])).lines)


@click.command(**described(_("Set an exercise: a new table, its blank worksheet, and the key.")))
@click.option("--out", metavar="DIR", required=True, help=say(_("The folder to write.")))
@click.option(
    "--rows", type=int, default=14, metavar="N", show_default=True, help=say(_("The table's size."))
)
@click.option(
    "--seed",
    "seeds",
    metavar="TEXT",
    multiple=True,
    help=say(_("The same seed gives the same exercise. Repeat it for several. Default: a random one.")),
)
@click.option(
    "--students",
    metavar="FILE",
    help=say(
        _("A class list. Each student's table depends on the name and on --seed, or else the folder's name.")
    ),
)
@click.option(
    "--with",
    "topics",
    type=click.Choice(("numbers", "missing", "pruning")),
    multiple=True,
    help=say(_("Also practise thresholds, missing values or post-pruning. Repeat it for several.")),
)
@click.option(
    "--whole-tree", is_flag=True, help=say(_("A sheet for every node that splits, not only the root."))
)
@flags.options("method", help=_("How the tree is to be grown."), default="id3")
@flags.lang
def exercise(
    out: str,
    rows: int,
    seeds: tuple[str, ...],
    students: str | None,
    topics: tuple[Literal["numbers", "missing", "pruning"], ...],
    whole_tree: bool,
    method: MethodName,
    lang: Language | None,
) -> None:
    from ..report.lines import show
    from ..study import api
    from ..study.exercise import exercise_lines

    lang = lang or system_language()
    with progress() as step:
        made = api.exercise(
            out,
            rows=rows,
            seed=seeds,
            students=students,
            method=method,
            with_=topics,
            whole_tree=whole_tree,
            lang=lang,
            progress=step,
        )
    show(exercise_lines(made, lang))


@click.command(**described(_("Write a node's blank worksheet, for a table of up to 100 rows.")))
@run_argument
@click.argument("node", type=int, default=0)
@click.option("--out", metavar="FILE", required=True, help=say(_("The file to write: .xlsx.")))
@flags.lang
def worksheet(run_path: str, node: int, out: str, lang: Language | None) -> None:
    with opened_run(run_path, lang) as opened:
        opened.worksheet(out, node)
    write_result(f"{out}\n")


@click.command(
    **described(
        _("Mark filled worksheets."),
        _("RUN may also be a folder of exercises: each sheet then finds its own."),
    )
)
@run_argument
@click.argument("sheets", metavar="SHEET_OR_FOLDER...", nargs=-1)
@click.option("--out", metavar="FILE", help=say(_("Also write the table of marks: .xlsx or .csv.")))
@click.option(
    "--feedback", metavar="DIR", help=say(_("Also write each student's sheet, ticked and explained."))
)
@flags.lang
def mark(
    run_path: str, sheets: tuple[str, ...], out: str | None, feedback: str | None, lang: Language | None
) -> int:
    from ..report.lines import show
    from ..study import api

    marks = api.mark(run_path, *sheets, out=out, feedback=feedback, lang=lang)
    show(marks.lines())
    return 2 if marks.unread else 0


COMMANDS = (explain, check, ask, exercise, worksheet, mark)
