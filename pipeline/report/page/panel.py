"""The panel of one node: its verdict, the candidates' gains, their steps, and its SQL.

A page may hold thousands of panels, so they are written here, in half the time that a template takes.
"""

from collections.abc import Iterator, Sequence

from ...base.messages import Language, _
from ...base.text import count
from ..findings import cases_query
from ..node_steps import Candidate
from ..overview import is_small
from ..picture.colours import Scheme
from ..worksheet import Worksheet
from ..worksheet.sections import Score
from ..worksheet.verdict import why_barred
from .markup import LONGEST_CONDITION, LONGEST_SQL, left_out_rows, note, rows_sql, see_explain, text
from .steps import MOST_CLASS_COLUMNS, Steps, written

_MOST_CANDIDATES = 40


class Panel:
    def __init__(self, sheet: Worksheet, colours: Scheme, lang: Language) -> None:
        self._sheet, self._lang, self._steps = sheet, lang, Steps(sheet, colours, lang)
        self._node = sheet.steps.node

    def html(self, path: str, *, with_steps: bool = True, with_losers: bool = True) -> str:
        """`path` is the node's conditions in words. Without `with_losers`, only the winner has its steps."""
        lang, is_homework = self._lang, is_small(self._sheet.run)
        title = text(_("Node {node}", node=self._node), lang)
        parts = [
            f'<h3>{title}</h3>\n<div class="arithmetic" tabindex="0"><p class="path">{text(path, lang)}</p>',
            *self._verdict(),
            *self._impurity(),
            # A student came for the arithmetic, and an analyst for the rows.
            *(() if is_homework else self._sql()),
            *self._winner(with_steps),
            *(self._sql() if is_homework else ()),
            *self._losers(with_losers),
            "</div>",
        ]
        return "\n".join(parts)

    def _verdict(self) -> Iterator[str]:
        for place, sentence in enumerate(self._sheet.verdict):
            yield f'<p class="{"result" * (not place)}">{text(sentence, self._lang, 600)}</p>'

    def _impurity(self) -> Iterator[str]:
        sheet, steps, tree, lang = self._sheet, self._sheet.steps, self._sheet.run.tree, self._lang
        if not steps.n:
            return
        if members := sheet.members:
            yield note(_("D: {rows}", rows=members), lang)
        classes = self._steps.class_counts(steps.counts, "node_labels")
        yield f'<p class="formula">|D| = {count(steps.n)}&emsp;{classes}</p>'
        if tree.target.is_weighted:
            words = _("|D| adds up the weights of the rows, which number {n:count}.", n=tree.rows[steps.node])
            yield note(words, lang)
        for symbol, figure in sheet.equations:
            yield f'<p class="formula">{text(symbol, lang)} = {written(figure)}</p>'
        if legend := sheet.legend:
            yield note(legend, lang)
        if len(sheet.classes) > MOST_CLASS_COLUMNS:
            query = f"select * from node_labels where node = {steps.node}"
            yield left_out_rows(_("For all of this node's classes:"), query, lang)

    def _sql(self) -> Iterator[str]:
        run, lang = self._sheet.run, self._lang
        query = cases_query(run, self._sheet.steps.query)
        title = _("This node's rows in SQL")
        yield f'<div class="node-sql"><h4>{text(title, lang)}</h4>'
        if len(query) <= LONGEST_SQL:
            yield rows_sql(run, query, f"node-{self._node}.sql", lang)
        else:
            yield see_explain(_("It is too long for this page. To see it:"), self._node, lang)
        if run.tree.missing == "spread":
            words = _(
                "A row with a missing value counts only in part: for this page's figures, "
                "sum the column {name} rather than count the rows.",
                name=run.settings.get("weight_column") or "weight",
            )
            yield note(words, lang)
        yield "</div>"

    def _winner(self, with_steps: bool) -> Iterator[str]:
        ranked = self._sheet.ranked
        if not with_steps:
            words = _("This node's steps are left out, to keep the page small. To see them:")
            yield see_explain(words, self._node, self._lang)
        elif ranked:
            yield "".join(self._gains([each.candidate for each in ranked[:_MOST_CANDIDATES]]))
            if len(ranked) > _MOST_CANDIDATES:
                words = _(
                    "These are the best {n} of {all} attributes. For the rest:",
                    n=_MOST_CANDIDATES,
                    all=len(ranked),
                )
                yield see_explain(words, self._node, self._lang)
            yield self._steps.folded(ranked[0], is_open=True)

    def _losers(self, with_steps: bool) -> Iterator[str]:
        if not (losers := self._sheet.ranked[1:_MOST_CANDIDATES]):
            return
        title = _("The other attributes")
        yield f'<h4 class="others">{text(title, self._lang)}</h4>'
        if with_steps:
            yield from map(self._steps.folded, losers)
        else:
            words = _("Their steps are left out, to keep the page small. To see them:")
            yield see_explain(words, self._node, self._lang)

    def _gains(self, candidates: Sequence[Candidate]) -> Iterator[str]:
        """A table of the scores. The one that orders the candidates has bars."""
        lang, scores = self._lang, self._sheet.procedure.scores
        drawn = next((each for each in scores if _orders(each, candidates)), scores[0])
        longest, first = drawn.highest(candidates), _("Attribute")
        yield f'<table class="gains"><thead><tr><th>{text(first, lang)}</th>'
        for score in scores:
            yield f'<th class="number" colspan="{1 + (score is drawn)}">{text(score.heading, lang)}</th>'
        yield "</tr></thead>"
        for candidate in candidates:
            if barred := why_barred(candidate):
                bar = f'<td class="note">{text(barred, lang)}</td>'
            else:
                share = max(drawn.of(candidate) / longest, 0) if longest > 1e-12 else 0
                bar = f'<td><span class="bar"><i style="width:{share:.1%}"></i></span></td>'
            yield f'<tr class="{"chosen" * candidate.chosen}"><th>{self._name(candidate)}</th>'
            for score in scores:
                yield f'{bar if score is drawn else ""}<td class="number">{score.text(candidate)}</td>'
            yield f"{self._last_cell(candidate)}</tr>"
        yield "</table>"

    def _last_cell(self, _candidate: Candidate) -> str:
        """The app puts its button to split here."""
        return ""

    def _name(self, candidate: Candidate) -> str:
        tags = [
            candidate.chosen and self._sheet.run.tree.cut[self._node] and _("pruned"),
            candidate.chosen and candidate.by_hand and _("set by hand"),
            candidate.tied and _("tie"),
        ]
        name = text(candidate.title, self._lang, LONGEST_CONDITION) + " ✓" * candidate.chosen
        return name + "".join(f' <em class="tag">{text(each, self._lang)}</em>' for each in tags if each)


def _orders(score: Score, candidates: Sequence[Candidate]) -> bool:
    """Whether the score falls from each eligible candidate to the next."""
    figures = [round(score.of(each), 12) for each in candidates if each.eligible]
    return figures == sorted(figures, reverse=True) and any(figures)
