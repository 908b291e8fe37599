"""The options about columns, with their names matched to the source's."""

from dataclasses import dataclass, replace
from typing import Self

from sqlglot import exp

from ...base.errors import InputError
from ...base.messages import Message, _
from ...base.names import find_name, match_column
from ...model.settings import TEXTBOOK_ROWS
from ...options import Options
from ..derive.times import part_names
from ..fields import Field, OpenSource
from ..table import FILE_COLUMN, Role

LAST_COLUMN = _("the last column")
MADE_BY_CLASS_COUNTS = _("--class-counts makes it")


@dataclass(frozen=True)
class ColumnOptions:
    target: str
    target_reason: Message
    ignore: frozenset[str]
    use: frozenset[str]
    categorical: frozenset[str]
    numeric: frozenset[str]
    prefer: frozenset[str]
    count: str | None
    weight: str | None
    behind_target: frozenset[str]  # what a derived target is computed from
    entity: str | None
    banded: frozenset[str]
    side: str | None  # the column that a comparison's sides come from
    is_total: bool  # whether the target's sums are compared
    # Keys that hold numbers, and are categories although no option says so.
    numbered_keys: frozenset[str] = frozenset()

    @classmethod
    def match(cls, options: Options, opened: OpenSource) -> Self:
        def named(name: str) -> str:
            """A column's exact name. It may be a part of a date, which is not a column yet."""
            part = None if name in opened.names else find_name(name, part_names(opened.names))
            return part or match_column(name, opened.names)

        ignore, use, categorical, numeric, banded = (
            frozenset(map(named, given))
            for given in (
                options.ignore,
                (*options.use, *options.bands),
                (*options.categorical, *options.ordinal),
                options.numeric,
                options.bands,
            )
        )
        prefer = frozenset(filter(None, (find_name(name, opened.names) for name in options.prefer)))
        count, weight, entity = (
            None if name is None else match_column(str(name), opened.names)
            for name in (options.count, options.weight, options.entity)
        )
        taken = {"--use": use, "--count": {count}, "--weight": {weight}}
        if options.target is not None:
            taken["--target"] = {match_column(str(options.target), opened.names)}
        if entity and (other := next((option for option in taken if entity in taken[option]), None)):
            raise InputError(
                _("{name!q} can't be both {first} and {second}.", name=entity, first="--entity", second=other)
            )
        ignore |= {entity} if entity else set()
        if weight is None:
            spoken_of = {count, *ignore, *use, *categorical, *numeric}
            declared = [column for column in opened.fields if column.declared_role == "weight"]
            weight = next((column.name for column in declared if column.name not in spoken_of), None)
        divider = options.period or options.treatment or opened.facts.get(FILE_COLUMN)
        side = None if divider is None else find_name(str(divider), opened.names)
        fields = [
            each
            for each in opened.fields
            if each.name not in {*ignore, count, weight, side} and each.declared_role in (None, "target")
            if not each.origin
        ]
        declared = [column for column in fields if column.declared_role == "target"]
        if options.target is not None:
            target = match_column(str(options.target), opened.names)
            reason = MADE_BY_CLASS_COUNTS if options.class_counts else named_by("--target")
        elif declared:
            target, reason = declared[-1].name, _("the file declares it the class")
        else:
            target, reason = (fields or opened.fields)[-1].name, LAST_COLUMN
        behind_target = opened.named(target).made_from
        columns = (ignore, use, categorical, numeric, prefer)
        return cls(
            target, reason, *columns, count, weight, behind_target, entity, banded, side, options.total
        )

    def __post_init__(self) -> None:
        counts, weights = (frozenset(filter(None, [name])) for name in (self.count, self.weight))
        taken = {
            "--target": {self.target},
            "--ignore": self.ignore,
            "--use": self.use,
            "--categorical": self.categorical,
        }
        for both, first, second in (
            (self.ignore & self.use, "--ignore", "--use"),
            (self.categorical & self.numeric, "--categorical", "--numeric"),
            (counts & weights, "--count", "--weight"),
            *(
                (amounts & others, amount, other)
                for amount, amounts in (("--count", counts), ("--weight", weights))
                for other, others in taken.items()
            ),
        ):
            if both:
                raise InputError(
                    _(
                        "{name!q} can't be both {first} and {second}.",
                        name=min(both),
                        first=first,
                        second=second,
                    )
                )
        if self.target in self.ignore:
            raise InputError(_("{name!q} can't be both the target and --ignore.", name=self.target))

    def check_against(self, opened: OpenSource) -> None:
        """Check the options against the columns, once the target is settled and all columns are made."""
        for name in sorted({*self.ignore, *self.use, *self.categorical, *self.numeric}):
            match_column(name, opened.names)
        for column in opened.fields:
            if self.target in column.made_from and column.name not in self.ignore | self.use:
                raise InputError(
                    _(
                        "{name!q} is computed from the target, {target!q}, and would give it away. To "
                        "predict it instead, add --target {name!q}.",
                        name=column.name,
                        target=self.target,
                    )
                )

    def role_of(self, name: str) -> Role | None:
        """The role of the target, count or weight column, and None for any other."""
        roles: dict[str | None, Role] = {self.target: "target", self.count: "count", self.weight: "weight"}
        return roles.get(name)

    def speaks_of(self, column: Field) -> bool:
        """Whether an option or the file says what the column is for."""
        is_target = column.name == self.target and self.target_reason != LAST_COLUMN
        is_named = column.name in {self.weight, *self.ignore, *self.prefer} or self.option_for(column.name)
        return bool(is_target or is_named or column.declared_role or column.declared == "categorical")

    def option_for(self, name: str) -> str | None:
        """The option that asks for a column to be a feature."""
        given = {"--categorical": self.categorical, "--numeric": self.numeric, "--use": self.use}
        return next((option for option, names in given.items() if name in names), None)


def as_asked(column: Field, asked: ColumnOptions) -> Field:
    if column.storage is None and asked.option_for(column.name):
        raise InputError(
            _("The type of {name!q}, such as a list or a blob, can't be split.", name=column.name)
        )
    if column.name not in asked.numeric:
        return column
    if column.storage in ("text", "other"):
        raise InputError(
            _("{name!q} is text in the database. Cast it to a number with --query.", name=column.name)
        )
    if column.storage == "boolean":
        return replace(column, storage="number", value=exp.cast(column.value, "int"))
    return column


def offers_date_parts(options: Options, cases: int) -> bool:
    return options.method == "auto" and cases > TEXTBOOK_ROWS


def named_by(option: str) -> Message:
    return _("{option} names it", option=option)
