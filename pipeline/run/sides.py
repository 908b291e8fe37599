"""What a comparison asks of its sources, and which class its rate is of."""

from ..base.errors import InputError
from ..base.messages import _, at_most
from ..base.names import fold
from ..engines.connect import is_on_server
from ..load.cells.matching import TRUTH
from ..load.table import Table
from ..options import Options, Source, listed_sources


def check_sides(source: Source, options: Options) -> None:
    """The sides are two files, or else a column of one table tells them apart."""
    sources = listed_sources(source)
    if options.question == "change" and options.period is None:
        if options.query is not None or any(map(is_on_server, sources)):
            raise InputError(
                _("A query or a server gives one table. Name its two periods with --period, --from and --to.")
            )
        if len(sources) != 2:
            raise InputError(
                _("Name two files to compare, or two periods of one with --period, --from and --to.")
            )
    elif options.question and options.query is None and len(sources) > 1:
        raise InputError(
            _(
                "{option} divides one table. Name one source, or put several together with --query.",
                option="--treatment" if options.question == "effect" else "--period",
            )
        )


def positive_of(table: Table, options: Options) -> str:
    """The class whose rate is compared. The rarest could be `no`, which would turn every sign round."""
    if options.positive is not None:
        return str(options.positive)
    labels = table.target.values
    affirmative = [label for label in labels if TRUTH.get(fold(label)) == "true"]
    if len(affirmative) == 1 and len(labels) <= 2:
        return affirmative[0]
    raise InputError(
        _(
            "Say which class of {name!q} to compare the rate of, with --positive. It has {labels!q}.",
            name=table.target.name,
            labels=at_most(labels, 20),
        )
    )
