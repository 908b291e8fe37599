"""Where a default would surprise a reader with a textbook open: a line each, which names the option."""

from collections.abc import Iterator

from ..base.messages import Message, _
from ..model.settings import TEXTBOOK_ROWS
from ..store.run_file import RunFile
from .overview import is_comparison, is_small
from .wording import rounded

_AVERAGE_AFTER_COSTS = (
    "select average_gain from stored_gains where node = 0 and threshold_cost > 0 "
    "and average_gain is not null limit 1"
)


def surprises(run: RunFile, *, with_target: bool = True) -> Iterator[Message]:
    settings, reason = run.record.settings, run.column_reasons[run.tree.target.name]
    if with_target and run.record.asked.target is None and not run.record.asked.class_counts:
        yield _("The target was not named ({reason}); --target chooses another.", reason=reason)
    if settings.method == "auto" and not is_small(run) and settings.prune == "mdl":
        yield _(
            "Above {rows} rows the default tree is pruned; --method id3 grows a textbook's whole tree.",
            rows=TEXTBOOK_ROWS,
        )
    if (
        settings.missing == "branch"
        and not is_comparison(run)
        and any(each.has_missing for each in run.tree.attributes)
    ):
        yield _(
            "Missing values take a branch of their own; --missing spread shares them out, as textbooks do."
        )
    for root in run.records(_AVERAGE_AFTER_COSTS):
        yield _(
            "C4.5 takes a threshold's cost off its gain, and then asks for the average gain "
            "({average} bits at the root); --criterion gain-ratio without --method c45 does neither.",
            average=rounded(root["average_gain"]),
        )
