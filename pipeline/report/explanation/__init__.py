"""`explain`: one node's worksheet, or a whole worked solution, as text, Markdown, LaTeX or a Word file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, overload

from ...base.errors import InputError
from ...base.messages import Language, _
from ...store.run_file import RunFile
from .. import overview, weakest_links
from ..blocks import PART, TITLE, Block, Code, Heading, Paragraph, Table, formula, note
from ..comparison import compared
from ..comparison.blocks import opening, segment_blocks, warning_blocks
from ..kinds import refuse_comparison, view_of
from ..kinds.comparisons import ComparisonView
from ..lines import as_text
from ..node_steps import read_steps
from ..outline import node_table, outline
from ..rows import listed_rows
from ..surprises import surprises
from ..worksheet.logarithm import BITS, Logarithm
from .diagram import diagram
from .document import Explanation
from .latex import as_latex
from .markdown import as_markdown
from .node import node_blocks
from .short import short_account, short_blocks


def _as_word(explained: Explanation) -> bytes:
    # Imported here, so that the other formats don't pay for its libraries.
    from .word import as_word

    return as_word(explained)


FORMATS: dict[str, Callable[[Explanation], str | bytes]] = {
    "text": lambda explained: as_text(explained.lines()),
    "markdown": as_markdown,
    "latex": as_latex,
    "docx": _as_word,
}
_FORMAT_OF_SUFFIX = {".md": "markdown", ".tex": "latex", ".docx": "docx"}
_MOST_NODES, _MOST_LINKS_IN_SHORT = 2_000, 30
_MOST_COLUMNS_LISTED = 12


def explanation(
    run: RunFile, node: int | Literal["all"], lang: Language, log: Logarithm = BITS, *, short: bool = False
) -> Explanation:
    if log != BITS:
        refuse_comparison(run.tree, "--log-base")
    if node == "all":
        if short:
            return Explanation(list(_short_solution(run, log)), lang, diagram(run, lang))
        return Explanation(list(_solution(run, log)), lang)
    node = run.tree.checked(node)
    comparison = compared(run)
    first = [*warning_blocks(comparison)] if comparison else []
    if short:
        return Explanation([*first, *short_blocks(run, [node], log)], lang)
    steps = read_steps(run, [node])[node]
    sql = Heading("SQL", _("the rows of this node"))
    return Explanation([*first, *node_blocks(run, steps, log), sql, Code(steps.query)], lang)


def format_for(asked: str | None, out: Path | None) -> str:
    """The format that was asked for, or else the one that the file's name implies."""
    suffix = out.suffix.lower() if out else ""
    format = asked or _FORMAT_OF_SUFFIX.get(suffix, "text")
    if suffix in (".doc", ".pdf"):
        raise InputError(
            _(
                "--out writes .docx, .md, .tex or .txt. For a PDF, save the .docx as one, "
                "or run xelatex on the .tex."
            )
        )
    if out and format in FORMATS and (format == "docx") != (suffix == ".docx"):
        raise InputError(
            _(
                "--format {format} does not suit {name!q}: a Word file's name ends in .docx, "
                "and no other's does.",
                format=format,
                name=out.name,
            )
        )
    return format


@overload
def written(explained: Explanation, format: Literal["text", "markdown", "latex"]) -> str: ...
@overload
def written(explained: Explanation, format: str) -> str | bytes: ...
def written(explained: Explanation, format: str) -> str | bytes:
    if format not in FORMATS:
        raise InputError(
            _(
                "{option} is one of {choices}; got {given!r}.",
                option="--format",
                choices=[*FORMATS],
                given=format,
            )
        )
    return FORMATS[format](explained)


def _nodes(run: RunFile) -> list[int]:
    """A small table's solution includes the nodes that pruning then removes."""
    return list(range(len(run.tree))) if overview.is_small(run) else sorted(run.tree.walk())


def _solution(run: RunFile, log: Logarithm) -> Iterator[Block]:
    tree, nodes = run.tree, _nodes(run)
    if len(nodes) > _MOST_NODES:
        raise InputError(
            _(
                "The tree has {n:,} nodes, and a whole solution is written for up to {most:,}. Name one "
                "node, or run again with --max-depth.",
                n=len(nodes),
                most=_MOST_NODES,
            )
        )
    yield Heading(_("{name}: the calculation, step by step", name=overview.source_name(run)), level=TITLE)
    yield from _findings_of_a_comparison(run)
    yield Paragraph(overview.account(run))
    yield from (note(each) for each in surprises(run, with_target=False))
    yield from _data(run)
    for steps in read_steps(run, nodes).values():
        yield from node_blocks(run, steps, log)
    yield from _ending(run, _MOST_NODES)
    yield node_table(run, outline(tree, whole=_MOST_NODES, top=_MOST_NODES, empty=overview.is_small(run)))


def _short_solution(run: RunFile, log: Logarithm) -> Iterator[Block]:
    view, title = view_of(run.tree), _("Building a decision tree for {target}", target=run.tree.target.name)
    yield Heading(view.title if isinstance(view, ComparisonView) else title, level=TITLE)
    yield from _findings_of_a_comparison(run)
    yield Paragraph(short_account(run))
    yield from _data(run)
    yield from short_blocks(run, _nodes(run), log)
    yield from _ending(run, _MOST_LINKS_IN_SHORT)


def _findings_of_a_comparison(run: RunFile) -> Iterator[Block]:
    """Its reader wants the answer before the arithmetic."""
    if comparison := compared(run):
        yield from opening(comparison)
        yield from segment_blocks(comparison, plots=False, level=PART)
        yield Heading(_("How it was made"), level=PART)


def _data(run: RunFile) -> Iterator[Block]:
    if (listed := listed_rows(run)) and len(listed[0]) <= _MOST_COLUMNS_LISTED:
        yield Heading(_("Data"), level=PART)
        yield Table([[cell or "–" for cell in row] for row in listed[1:]], "<" * len(listed[0]), listed[0])


def _ending(run: RunFile, most_links: int) -> Iterator[Block]:
    """The weakest links, and the heading of the tree."""
    if found := weakest_links.weakest_links(run, most_links):
        yield Heading(weakest_links.TITLE, formula(weakest_links.RULE), PART)
        yield found.table
        yield Paragraph(found.words)
        if found.left_out:
            yield note(found.left_out, f'gaintree sql run.duckdb "{weakest_links.QUERY}"')
    yield Heading(_("Tree"), overview.tree_size(run.tree), PART)
