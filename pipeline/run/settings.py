"""From options to a target and settings. They are checked against the table before any long work."""

from contextlib import nullcontext, suppress
from dataclasses import replace

from ..base.errors import InputError, UnknownClassError
from ..base.limits import MAX_VALUES_TIMES_CLASSES
from ..base.messages import _, at_most
from ..base.names import fold
from ..learn.methods import METHODS, settings_for
from ..load.table import Column, Table
from ..model.classes import Classes
from ..model.comparison import Comparison, comparison_for
from ..model.numbers import Numbers, unit_for
from ..model.settings import TEXTBOOK_ROWS, Settings
from ..model.target import Target
from ..options import Options
from .sides import positive_of
from .steering import feature_named, with_orders_and_bands

_DEFAULT_FOLDS = 5
_MOST_ROWS_FOR_DEFAULT_FOLDS = 100_000


def with_target(
    table: Table, options: Options, shared_class: str | None = None, *, in_batch: bool = False
) -> tuple[Table, Target]:
    """The table with its orders and bands, and what is to be predicted.

    `shared_class` is the positive class of a batch. A batch's table may lack any class or value.
    """
    table = with_orders_and_bands(table, options, may_lack_values=in_batch)
    is_weighted = table.with_role("weight") is not None
    if side := table.with_role("side"):
        return table, _comparison(table, side, options, is_weighted)
    if table.target.kind == "categorical":
        return _classes(table, options, shared_class, is_weighted, in_batch)
    _refuse_options_for_classes(table, options)
    centre, unit = table.target.reading.centre, unit_for(table.target.finite_range)
    is_never_negative = table.target.finite_range[0] >= 0
    return table, Numbers(table.target.attribute, is_weighted, centre, unit, is_never_negative)


def _comparison(table: Table, side: Column, options: Options, is_weighted: bool) -> Comparison:
    kind, outcome = comparison_for(options.question, total=options.total), table.target
    if outcome.kind == "categorical":
        positive = _named_class(table, positive_of(table, options))
        return kind(outcome.attribute, is_weighted, positive, side=side.attribute)
    _refuse_options_for_classes(table, options)
    centre, unit = outcome.reading.centre, unit_for(outcome.finite_range)
    is_never_negative = outcome.finite_range[0] >= 0
    return kind(outcome.attribute, is_weighted, None, centre, unit, is_never_negative, side=side.attribute)


def settings_of(table: Table, target: Target, options: Options) -> Settings:
    preferred = tuple(dict.fromkeys(feature_named(table, name, "--prefer") for name in options.prefer))
    settings = settings_for(options, table.cases, target, preferred)
    if isinstance(target, Comparison):  # it has no accuracy to cross-validate, and tries only short sets
        return settings
    if settings.splits == "binary":
        _check_values_to_part(table)
    return replace(
        settings,
        folds=_fold_count(table, options, settings),
        rank=options.rank or settings.rank,
        max_conditions=options.max_conditions,
    )


def _check_values_to_part(table: Table) -> None:
    most = MAX_VALUES_TIMES_CLASSES // max(classes := len(table.target.values), 1)
    for column in table.features:
        if len(column.values) > most:
            raise InputError(
                _(
                    "{name!q} has {values:,} different values; with {classes} classes the limit for a split "
                    "into two sets is {limit:,}. Add --ignore {name!q}, or --splits multiway.",
                    name=column.name,
                    values=len(column.values),
                    classes=classes,
                    limit=most,
                )
            )


def _classes(
    table: Table, options: Options, shared_class: str | None, is_weighted: bool, in_batch: bool
) -> tuple[Table, Classes]:
    if options.criterion == "variance":
        raise InputError(
            _(
                "--criterion variance is for a numeric target, and {name!q} holds classes.",
                name=table.target.name,
            )
        )
    positive = None
    if shared_class is not None:
        table, positive = _with_class(table, shared_class)
    elif options.positive is not None:
        positive = _named_class(table, str(options.positive))
    costs = [1.0] * len(table.target.values) if options.cost else []
    for label, cost in options.cost.items():
        with suppress(UnknownClassError) if in_batch else nullcontext():
            costs[_named_class(table, label, "--cost")] = cost
    favoured = None if options.positive is None else positive
    return table, Classes(table.target.attribute, is_weighted, positive, favoured, tuple(costs))


def _refuse_options_for_classes(table: Table, options: Options) -> None:
    given = {
        "--positive": options.positive is not None,
        "--cost": bool(options.cost),
        f"--method {options.method}": METHODS[options.method].needs_classes,
        f"--criterion {options.criterion}": options.criterion not in (None, "variance"),
        "--prune pessimistic": options.prune == "pessimistic",
    }
    if option := next((option for option, is_given in given.items() if is_given), None):
        raise InputError(
            _(
                "{option} has no meaning for a numeric target such as {name!q}. Leave it out, or add "
                "--categorical {name!q} if its values are classes.",
                option=option,
                name=table.target.name,
            )
        )


def _with_class(table: Table, wanted: str) -> tuple[Table, int]:
    """The table, with the class added to its target's values if it was absent, and the class's position."""
    target = table.target
    with suppress(UnknownClassError):
        return table, _named_class(table, wanted)
    wider = replace(target, values=(*target.values, wanted))
    columns = tuple(wider if column is target else column for column in table.columns)
    return replace(table, columns=columns), len(target.values)


def _named_class(table: Table, wanted: str, option: str = "--positive") -> int:
    name, labels = table.target.name, table.target.values
    alike = [label for label in labels if fold(label) == fold(wanted)]
    if wanted not in labels and len(alike) != 1:
        message = _(
            "{option} {wanted!q} is not a class of {name!q}, which has {labels!q}.",
            option=option,
            wanted=wanted,
            name=name,
            labels=at_most(labels, 20),
        )
        raise UnknownClassError(message, name, labels)
    return labels.index(wanted if wanted in labels else alike[0])


def _fold_count(table: Table, options: Options, settings: Settings) -> int:
    rows = table.cases
    # Folds are dealt whole entities, or else single cases.
    units = (table.named(table.entity).distinct_values or rows) if table.entity else rows
    if settings.prune == "ccp" and settings.alpha is None and options.validation is None:
        if options.cv == 0 or units < 2:
            raise InputError(_("--prune ccp needs --alpha, or else --validation or --cv to choose one."))
        if options.cv is None:
            return min(_DEFAULT_FOLDS, units)
    if options.cv is None:
        is_usual = TEXTBOOK_ROWS < rows <= _MOST_ROWS_FOR_DEFAULT_FOLDS and units > 1
        return min(_DEFAULT_FOLDS, units) if is_usual else 0
    if table.entity and options.cv > units:
        raise InputError(
            _(
                "--cv {cv} asks for more folds than {name!q} has values, which is {n}.",
                cv=options.cv,
                name=table.entity,
                n=units,
            )
        )
    if options.cv > rows:
        raise InputError(
            _("--cv {cv} asks for more folds than the table's {rows} rows.", cv=options.cv, rows=rows)
        )
    return options.cv
