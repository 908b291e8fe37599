"""The reports' panel of one node, with a button beside each candidate that splits the node on it."""

from markupsafe import Markup

from ..model.words import condition_words, join_words
from ..report.node_steps import Candidate, read_steps
from ..report.overview import is_small
from ..report.page.markup import LONGEST_CONDITION
from ..report.page.panel import Panel
from ..report.picture.faces import Painter
from ..report.wording import brief
from ..report.worksheet import Worksheet
from . import runs
from .pages import language, macros, page
from .work import Work

_MOST_CANDIDATES = 40


class _PanelWithButtons(Panel):
    def _last_cell(self, candidate: Candidate) -> str:
        is_in_force = candidate.chosen and self._sheet.run.tree.is_split[self._node]
        can_split = len(candidate.branches) > 1 and not is_in_force
        button = macros("split_button.html").split_button(candidate.attribute.name) if can_split else ""
        return f"<td>{button}</td>"


def node_panel(work: Work, node: int) -> str:
    run, lang = runs.run_of(work).file, language()
    tree, node = run.tree, run.tree.checked(node)
    sheet = Worksheet(run, read_steps(run, [node])[node])
    words = (condition_words(tree.attributes[each.attribute], each, lang) for each in tree.path(node))
    path = join_words((brief(each, LONGEST_CONDITION) for each in words), lang)
    candidates = []
    if not sheet.ranked and tree.n[node] and not tree.pruned[node]:
        # Growth stopped here before it counted anything, so the run file has no candidates.
        candidates = runs.with_explorer(work, f"candidates {node}", lambda each: each.candidates(node))
    return page(
        "node_panel.html",
        work=work,
        node=node,
        panel=Markup(_PanelWithButtons(sheet, Painter(run, lang, {}, tree).colours, lang).html(path)),
        candidates=[each for each in candidates[:_MOST_CANDIDATES] if each.gain > 1e-12],
        can_be_checked=bool(sheet.ranked) and is_small(run) and tree.target.attribute.is_categorical,
    )
