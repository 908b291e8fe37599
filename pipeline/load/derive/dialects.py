"""An expression in DuckDB's SQL, made to mean the same in another dialect.

sqlglot translates the names of functions. What it leaves to us is where engines disagree: the parts of
dates, their differences, division, remainders, rounding and letter case.
"""

from collections.abc import Callable, Mapping, Sequence

from sqlglot import ErrorLevel, exp
from sqlglot.errors import UnsupportedError
from sqlglot.optimizer.annotate_types import annotate_types

from ...errors import InputError
from ...messages import _
from ...sql_builder import call, collated, fill

# Our own function, from a time of day in text to the seconds since midnight.
SECONDS_OF_DAY = "seconds_of_day"
_MINUTES = ":[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
TIME_OF_DAY = f"^(([01]?[0-9]|2[0-3]){_MINUTES}|(0?[1-9]|1[0-2]){_MINUTES} ?[aApP][mM])$"
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)

_PARTS: dict[type[exp.Expr], str] = {
    exp.Year: "YEAR",
    exp.Quarter: "QUARTER",
    exp.Month: "MONTH",
    exp.Day: "DAY",
    exp.DayOfMonth: "DAY",
    exp.Hour: "HOUR",
    exp.Minute: "MINUTE",
    exp.Second: "SECOND",
    exp.DayOfWeekIso: "ISODOW",
    exp.DayOfWeek: "DOW",
}
_STRFTIME = {"YEAR": "%Y", "MONTH": "%m", "DAY": "%d", "HOUR": "%H", "MINUTE": "%M", "SECOND": "%S"}
# Each unit of `date_diff`, with a larger unit and how many of the smaller make one of the larger.
_LARGER_UNITS = {
    "QUARTER": ("YEAR", 4),
    "MONTH": ("YEAR", 12),
    "HOUR": ("DAY", 24),
    "MINUTE": ("HOUR", 60),
    "SECOND": ("MINUTE", 60),
}
_MOMENTS = (exp.DType.DATE, exp.DType.TIMESTAMP, exp.DType.TIMESTAMPNTZ, exp.DType.DATETIME)


def _extract(unit: str, moment: exp.Expr) -> exp.Expr:
    return exp.Extract(this=exp.var(unit), expression=moment.copy())


def _strftime(format_: str, moment: exp.Expr) -> exp.Expr:
    return exp.cast(call("STRFTIME", format_, moment), "int")


_ISO_WEEKDAY: dict[str, Callable[[exp.Expr], exp.Expr]] = {
    "postgres": lambda moment: _extract("ISODOW", moment),
    "sqlite": lambda moment: (_strftime("%w", moment) + 6) % 7 + 1,
    "mysql": lambda moment: call("WEEKDAY", moment) + 1,
    "spark": lambda moment: call("WEEKDAY", moment) + 1,
    "clickhouse": lambda moment: call("toDayOfWeek", moment),
    "bigquery": lambda moment: (_extract("DAYOFWEEK", moment) + 5) % 7 + 1,
    "snowflake": lambda moment: call("DAYOFWEEKISO", moment),
}
# By dialect: the days from the first date to the second.
_DAYS: dict[str, Callable[[exp.Expr, exp.Expr], exp.Expr]] = {
    "postgres": lambda start, end: end - start,
    "sqlite": lambda start, end: call("JULIANDAY", end) - call("JULIANDAY", start),
    "mysql": lambda start, end: call("DATEDIFF", end, start),
    "spark": lambda start, end: call("DATEDIFF", end, start),
    "clickhouse": lambda start, end: call("dateDiff", "day", start, end),
    "bigquery": lambda start, end: call("DATE_DIFF", end, start, exp.var("DAY")),
    "snowflake": lambda start, end: call("DATEDIFF", exp.var("DAY"), start, end),
}
_IS_TIME_OF_DAY: dict[str, Callable[[exp.Expr], exp.Expr]] = {
    "mysql": lambda text: call("REGEXP_INSTR", text, TIME_OF_DAY).eq(1),
    "sqlite": lambda text: exp.or_(
        *(call("GLOB", f"{hour}:[0-5][0-9]*", text) for hour in ("[0-9]", "[01][0-9]", "2[0-3]"))
    ),
}


def named_by_number(number: exp.Expr, names: Sequence[str]) -> exp.Expr:
    ifs = [exp.If(this=exp.convert(place), true=exp.convert(name)) for place, name in enumerate(names, 1)]
    return exp.Case(this=number, ifs=ifs)


def in_dialect(
    expression: exp.Expr, dialect: str, cells: Mapping[str, exp.Expr], types: Mapping[str, str]
) -> exp.Expr:
    """The expression with each column's cell in its place, ready to be written in the dialect."""
    translated = _Translator(dialect, types).translate(exp.paren(expression))
    for column in list(translated.find_all(exp.Column)):
        cell = cells[column.name]
        column.replace(exp.cast(cell, "double") if types[column.name] == "double" else exp.paren(cell))
    return translated


class _Translator:
    def __init__(self, dialect: str, types: Mapping[str, str]) -> None:
        self._dialect, self._types = dialect, types

    def translate(self, expression: exp.Expr) -> exp.Expr:
        whole = self._from_the_leaves(expression)
        try:
            whole.sql(self._dialect, unsupported_level=ErrorLevel.RAISE)
        except UnsupportedError as error:
            raise self._refusal(expression.this) from error
        return whole

    def _from_the_leaves(self, original: exp.Expr) -> exp.Expr:
        """Translate operands first. Types are read from `original`, which is still in DuckDB's dialect."""
        node = original.copy()
        for own, copied in zip(list(original.iter_expressions()), list(node.iter_expressions()), strict=True):
            copied.replace(self._from_the_leaves(own))
        rewritten = self._everywhere(node)
        if rewritten is None and self._dialect != "duckdb":
            rewritten = self._dates(node, original) or self._numbers(node, original) or self._others(node)
            if rewritten is None and isinstance(node, exp.Anonymous):
                raise self._refusal(original)
        return node if rewritten is None else exp.paren(rewritten, copy=False)

    def _refusal(self, node: exp.Expr) -> InputError:
        return InputError(
            _(
                "{expression!q} can't be written in {dialect} SQL. Derive the column in another way.",
                expression=node.sql("duckdb", normalize_functions="lower"),
                dialect=self._dialect,
            )
        )

    def _has_type(self, node: exp.Expr, *types: exp.DType) -> bool:
        def typed(part: exp.Expr) -> exp.Expr:
            return exp.cast(exp.null(), self._types[part.name]) if isinstance(part, exp.Column) else part

        if isinstance(node.unnest(), exp.Sub) and self._has_type(node.unnest().expression, exp.DType.DATE):
            return exp.DType.BIGINT in types
        return annotate_types(node.transform(typed), dialect="duckdb").is_type(*types)

    def _everywhere(self, node: exp.Expr) -> exp.Expr | None:
        """Division by zero gives a missing value, and `//` is whole even of doubles."""
        if isinstance(node, exp.Div | exp.IntDiv):
            quotient = exp.Div(
                this=exp.cast(node.this, "double"), expression=_unless_zero(node.expression), typed=True
            )
            return quotient if isinstance(node, exp.Div) else _towards_zero(quotient)
        if isinstance(node, exp.Mod):
            return self._remainder(node.this, _unless_zero(node.expression))
        if isinstance(node, exp.Anonymous) and node.name.lower() == SECONDS_OF_DAY:
            [text] = node.expressions
            is_time = _IS_TIME_OF_DAY.get(self._dialect, _matches_time_of_day)(text.copy())
            seconds: exp.Expr = fill("load/seconds_of_day", text=text, is_time=is_time).expressions[0]
            return seconds
        return None

    def _remainder(self, number: exp.Expr, divisor: exp.Expr) -> exp.Expr:
        if self._dialect == "sqlite":  # its % casts both sides to whole numbers
            return call("MOD", number, divisor)
        if self._dialect in ("postgres", "bigquery"):  # they have no % for doubles
            quotient = exp.Div(this=exp.cast(number, "double"), expression=divisor.copy(), typed=True)
            return number - divisor * call("TRUNC", quotient)
        return exp.Mod(this=number, expression=divisor)

    def _numbers(self, node: exp.Expr, original: exp.Expr) -> exp.Expr | None:
        if isinstance(node, exp.Round):
            return _rounded(node.this, node.args.get("decimals"))
        if isinstance(node, exp.Trunc) and not node.args.get("decimals"):
            return _towards_zero(node.this)
        if isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.INTEGER_TYPES):
            if self._has_type(original.this, *exp.DataType.REAL_TYPES):
                return exp.cast(_rounded_to_even(node.this), node.to)
            if self._has_type(original.this, exp.DType.BOOLEAN):
                return exp.case().when(node.this, "1").when(exp.not_(node.this), "0")
        return None

    def _others(self, node: exp.Expr) -> exp.Expr | None:
        if isinstance(node, exp.Greatest | exp.Least):  # some engines give NULL if any argument is NULL
            items = [node.this, *node.expressions]
            first, *rest = (call("COALESCE", item, *items) for item in items)
            return type(node)(this=first, expressions=rest, ignore_nulls=False)
        if isinstance(node, exp.Lower | exp.Upper):
            return self._beyond_ascii(node)
        if isinstance(node, exp.Left) and self._dialect == "sqlite":
            return call("SUBSTR", node.this, 1, node.expression)
        if isinstance(node, exp.Right) and self._dialect == "sqlite":
            return call("SUBSTR", node.this, -node.expression)
        return None

    def _beyond_ascii(self, recased: exp.Lower | exp.Upper) -> exp.Expr | None:
        """`lower` or `upper` for an engine whose own would leave É or é as it is."""
        if self._dialect == "clickhouse":
            return call(f"{recased.key}UTF8", recased.this)
        if self._dialect == "postgres":  # it follows the text's collation, which may be "C"
            return collated(type(recased)(this=collated(exp.paren(recased.this), "und-x-icu")), "C")
        return None

    def _dates(self, node: exp.Expr, original: exp.Expr) -> exp.Expr | None:
        if unit := _PARTS.get(type(node)):
            return self._part(unit, node.this)
        if isinstance(node, exp.Extract):
            return self._part(node.this.name.upper(), node.expression) or self._refuse(original)
        if isinstance(node, exp.Anonymous) and node.name.lower() in ("date_part", "datepart"):
            return self._part(node.expressions[0].name.upper(), node.expressions[1])
        if isinstance(node, exp.Dayname | exp.Monthname):
            is_day = isinstance(node, exp.Dayname)
            number = self._part("ISODOW" if is_day else "MONTH", node.this)
            return number and named_by_number(number, WEEKDAYS if is_day else _MONTHS)
        if isinstance(node, exp.DateDiff):
            unit = node.text("unit").upper().removesuffix("S")
            return self._difference(unit, node.expression, node.this) or self._refuse(original)
        if isinstance(node, exp.Cast) and node.to.is_type(*_MOMENTS):
            return self._moment(node.this, is_day=node.to.is_type(exp.DType.DATE))
        return self._sum(node, original)

    def _sum(self, node: exp.Expr, original: exp.Expr) -> exp.Expr | None:
        if not isinstance(node, exp.Add | exp.Sub):
            return None
        sides = original.this, original.expression
        if all(self._has_type(side, exp.DType.DATE) for side in sides):
            return self._difference("DAY", node.expression, node.this)
        # SQLite and MySQL would take a date's digits for a number, and add to that.
        adds_digits = self._dialect == "sqlite" or (self._dialect == "mysql" and not node.find(exp.Interval))
        if adds_digits and any(self._has_type(side, *_MOMENTS) for side in sides):
            self._refuse(original)
        return None

    def _refuse(self, node: exp.Expr) -> exp.Expr:
        raise self._refusal(node)

    def _moment(self, value: exp.Expr, *, is_day: bool) -> exp.Expr | None:
        if self._dialect == "sqlite":  # dates are text, padded like the columns' so that they compare
            return call("DATE", value) if is_day else call("STRFTIME", "%Y-%m-%d %H:%M:%f000", value)
        if self._dialect == "clickhouse" and is_day:  # its Date starts in 1970
            return call("toDate32", value)
        return exp.cast(value, "date") if is_day else None

    def _part(self, unit: str, moment: exp.Expr) -> exp.Expr | None:
        part: exp.Expr
        if unit in ("ISODOW", "DOW"):
            part = _ISO_WEEKDAY[self._dialect](moment)
            part = part if unit == "ISODOW" else part % 7
        elif unit not in (*_STRFTIME, "QUARTER"):
            return None
        elif self._dialect != "sqlite":
            part = _extract(unit, moment)
            part = call("FLOOR", part) if unit == "SECOND" else part
        elif unit == "QUARTER":
            part = exp.Div(this=exp.paren(_strftime("%m", moment) + 2), expression=exp.convert(3), typed=True)
        else:
            part = _strftime(_STRFTIME[unit], moment)
        return exp.cast(part, "bigint")

    def _difference(self, unit: str, start: exp.Expr, end: exp.Expr) -> exp.Expr | None:
        """The boundaries of the unit that lie between the two, as DuckDB counts them."""
        if unit == "DAY":
            days = (self._moment(each, is_day=True) or each for each in (start, end))
            return exp.cast(_DAYS[self._dialect](*days), "bigint")
        first, last = self._part(unit, start), self._part(unit, end)
        if first is None or last is None or unit not in ("YEAR", *_LARGER_UNITS):
            return None
        if unit == "YEAR":
            return last - first
        larger, size = _LARGER_UNITS[unit]
        whole_units = self._difference(larger, start, end)
        return whole_units and whole_units * size + last - first


def _matches_time_of_day(text: exp.Expr) -> exp.Expr:
    return exp.RegexpLike(this=text, expression=exp.convert(TIME_OF_DAY))


def _unless_zero(divisor: exp.Expr) -> exp.Expr:
    is_constant = divisor.is_number and divisor.to_py() != 0
    return divisor if is_constant else exp.Nullif(this=divisor, expression=exp.convert(0))


def _towards_zero(number: exp.Expr) -> exp.Expr:
    return call("SIGN", number) * call("FLOOR", call("ABS", number))


def _rounded(number: exp.Expr, decimals: exp.Expr | None) -> exp.Expr:
    """Halves go away from zero."""
    if decimals is None:
        return call("SIGN", number) * call("FLOOR", call("ABS", number) + 0.5)
    scale = call("POWER", exp.cast(exp.convert(10), "double"), decimals)
    return exp.Div(this=exp.paren(_rounded(number * scale, None)), expression=scale, typed=True)


def _rounded_to_even(number: exp.Expr) -> exp.Expr:
    nearest, is_half = call("FLOOR", number + 0.5), (number - call("FLOOR", number)).eq(0.5)
    return exp.case().when(is_half, call("FLOOR", number * 0.5 + 0.5) * 2).else_(nearest)
