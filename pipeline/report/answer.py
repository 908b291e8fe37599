"""The sentences that open a report on a large table: what was found, and in which rows."""

from collections.abc import Sequence

from ..base.messages import Message, _, sentences
from ..store.run_file import RunFile
from .comparison import compared
from .findings import Finding, findings
from .kinds import prediction_view
from .overview import unit


def answer(run: RunFile) -> Message:
    """One sentence, on the best finding. A low finding takes its place only if there is no other."""
    if comparison := compared(run):
        return comparison.answer
    view = prediction_view(run.tree)
    if not (found := findings(run, 1) or findings(run, 1, low=True)):
        return view.nothing_stands_out()
    best = found[0]
    elsewhere = view.average - best.excess / (run.tree.n[0] - best.n)
    # Rounding may leave a trace of a rate where the other rows have none.
    elsewhere = 0.0 if abs(elsewhere) < 1e-12 * abs(view.average) else elsewhere
    return view.stands_out(best.brief_words, unit(run).count(best.rows), best.rate, elsewhere)


def basis(run: RunFile) -> Message:
    """Which rows the figures come from, and which were kept out of them."""
    if comparison := compared(run):
        return comparison.basis
    counted, facts = unit(run).count, run.settings
    rows = {"rows": counted(run.record.outcome.rows), "name": run.record.origin.name}
    held_out = int(facts.get("held_out_rows") or 0)
    has_test_file = not held_out and prediction_view(run.tree).qualities(run)[0].evaluated_on == "test"
    if held_out:
        said = _(
            "The figures come from {rows} of {name}, after holding out {others} to test on.",
            others=counted(held_out),
            **rows,
        )
    else:
        said = _("The figures come from {rows} of {name}.", **rows)
    return sentences(
        said,
        _("The tree was tested on the rows of another file.") if has_test_file else None,
        _("Rates, means and shares are weighted.") if run.tree.target.is_weighted else None,
    )


def coverage(run: RunFile, found: Sequence[Finding]) -> Message | None:
    """How much of the table these findings hold together. A row that is in several counts once."""
    if not found:
        return None
    view, share = prediction_view(run.tree), sum(each.own_share for each in found)
    return view.coverage(len(found), share, sum(each.own_excess for each in found))
