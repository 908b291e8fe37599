"""What is to be learned: the options, checked against the table, so that a mistake shows before long work."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from ..errors import InputError, UnknownClassError
from ..learn.methods import method_for, settings_for
from ..learn.methods.id3 import Id3
from ..load.table import Table
from ..messages import _, at_most
from ..model.classes import Classes
from ..model.settings import TEXTBOOK_ROWS, Settings
from ..names import fold, match_column
from ..options import Options

_DEFAULT_FOLDS = 5
_MOST_ROWS_FOR_DEFAULT_FOLDS = 100_000


@dataclass(frozen=True)
class Task:
    table: Table
    target: Classes
    settings: Settings
    positive: int | None  # the class that findings are about, if it was named
    folds: int

    @classmethod
    def of(cls, table: Table, options: Options, shared_class: str | None = None) -> Self:
        """`shared_class` is the positive class of a batch. The table may have no row of it."""
        positive = None
        if shared_class is not None:
            table, positive = _with_class(table, shared_class)
        elif options.positive is not None:
            positive = _named_class(table, str(options.positive))
        target = Classes(table.target.attribute, favoured=None if options.positive is None else positive)
        preferred = tuple(dict.fromkeys(feature_named(table, name, "--prefer") for name in options.prefer))
        settings = settings_for(options, table.row_count, preferred=preferred)
        return cls(table, target, settings, positive, _fold_count(table, options))

    def method(self) -> Id3:
        attributes = [column.attribute for column in self.table.features]
        return method_for(self.settings.method, self.table.row_count)(attributes, self.target, self.settings)


def feature_named(table: Table, name: str, option: str) -> int:
    """The position among the features of the column that an option names."""
    features = [column.name for column in table.features]
    name = match_column(name, [column.name for column in table.columns])
    if name == table.target.name:
        raise InputError(
            _("{option} {name!q} can't be split on: it is the target.", option=option, name=name)
        )
    if name not in features:
        raise InputError(
            _(
                "{option} {name!q} can't be split on: it is set aside; --use brings it back.",
                option=option,
                name=name,
            )
        )
    return features.index(name)


def _with_class(table: Table, wanted: str) -> tuple[Table, int]:
    """The table with that class among its own, and the place of the class."""
    target = table.target
    with suppress(UnknownClassError):
        return table, _named_class(table, wanted)
    wider = replace(target, values=(*target.values, wanted))
    columns = tuple(wider if column is target else column for column in table.columns)
    return replace(table, columns=columns), len(target.values)


def _named_class(table: Table, wanted: str) -> int:
    name, labels = table.target.name, table.target.values
    alike = [label for label in labels if fold(label) == fold(wanted)]
    if wanted not in labels and len(alike) != 1:
        message = _(
            "--positive {wanted!q} is not a class of {name!q}, which has {labels!q}.",
            wanted=wanted,
            name=name,
            labels=at_most(labels, 20),
        )
        raise UnknownClassError(message, name, labels)
    return labels.index(wanted if wanted in labels else alike[0])


def _fold_count(table: Table, options: Options) -> int:
    rows = table.row_count
    if options.cv is None:
        return _DEFAULT_FOLDS if TEXTBOOK_ROWS < rows <= _MOST_ROWS_FOR_DEFAULT_FOLDS else 0
    if options.cv > rows:
        raise InputError(
            _("--cv {cv} asks for more folds than the table's {rows} rows.", cv=options.cv, rows=rows)
        )
    return options.cv
