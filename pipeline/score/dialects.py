"""The tests that scoring puts to a row, spelled so that they mean the same in each SQL dialect."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlglot import exp

from ..conditions import Condition, double_sql, threshold_sql, value_sql
from ..templates import call
from ..tree import Attribute

Rewrite = Callable[[exp.Expr], exp.Expr]

_WHOLE_NUMBERS_IN_A_FLOAT = 2**24


def _unchanged(node: exp.Expr) -> exp.Expr:
    return node


def _with_exponent(number: float) -> exp.Expr:
    text = repr(float(number))
    if "inf" in text:
        return double_sql(number)
    return exp.Literal(this=text if "e" in text else f"{text}e0", is_string=False)


def _sqlite_double(number: float) -> exp.Expr:
    """SQLite has no word for infinity, but overflows to it."""
    return exp.Literal(this=repr(float(number)).replace("inf", "9e999"), is_string=False)


def _sqlite_is_word(column: exp.Expr) -> exp.Expr:
    """SQLite has no NaN, but any of its columns can hold text, such as the '' of an imported CSV file."""
    is_text = call("TYPEOF", column).eq(exp.Literal.string("text"))
    has_digit = exp.Glob(this=column.copy(), expression=exp.Literal.string("*[0-9]*"))
    return exp.And(this=is_text, expression=exp.Not(this=has_digit))


def _equals_nan(column: exp.Expr) -> exp.Expr:
    return exp.EQ(this=column, expression=exp.cast(exp.Literal.string("NaN"), exp.DType.DOUBLE, copy=False))


def _is_nan(column: exp.Expr) -> exp.Expr:
    return exp.IsNan(this=column)


def _is_infinite(column: exp.Expr) -> exp.Expr:
    return exp.Not(this=call("ISFINITE", column))


def _with_zone(text: exp.Expr) -> exp.Expr:
    return exp.Cast(this=text, to=exp.DType.TIMESTAMPTZ.into_expr())


def _as_bytes(column: exp.Expr) -> exp.Expr:
    return exp.cast(exp.cast(column, exp.DType.TEXT, copy=False), exp.DType.BINARY, copy=False)


def _without_variables(text: str) -> exp.Expr:
    """Spark substitutes `${x}` even between quotes, so the two signs go in separate strings."""
    first, *rest = text.split("${")
    literal: exp.Expr = exp.Literal.string(first)
    for part in rest:
        literal = call("CONCAT", literal, exp.Literal.string("$"), exp.Literal.string("{" + part))
    return literal


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """What sqlglot's own translation leaves to us."""

    double: Callable[[float], exp.Expr] = _with_exponent
    text: Callable[[str], exp.Expr] = exp.Literal.string
    is_nan: Rewrite | None = _is_nan  # None where a column cannot hold NaN
    is_infinite: Rewrite | None = None  # given where a date can be infinite
    instant: Rewrite = _with_zone  # from text that ends with its offset
    exact_text: Rewrite = _unchanged  # a text column, in a form whose comparison heeds case
    number: Rewrite = _unchanged
    moment: Rewrite | None = None  # given where dates are compared without a cast
    deepest_case: int | None = None  # given where the parser can nest very little
    has_star_except: bool = True
    inlines_subqueries: bool = False  # it would copy a long expression to each place that names it
    needs_qualified_names: bool = False  # it would read an unknown "name" as text

    def is_missing(self, cell: exp.Expr, may_be_nan: bool) -> exp.Expr:
        is_null = exp.Is(this=cell.copy(), expression=exp.Null())
        return (
            exp.Or(this=is_null, expression=self.is_nan(cell.copy()))
            if may_be_nan and self.is_nan
            else is_null
        )

    def meets(
        self, attribute: Attribute, cell: exp.Expr, condition: Condition, is_zoned: bool = False
    ) -> exp.Expr:
        """Whether a cell that is not missing meets a condition. NaN may pass a lower bound."""
        if condition.value is not None:
            return self._compare(exp.EQ, attribute, cell, value_sql(attribute, condition.value), is_zoned)
        bounds = [
            self._compare(operator, attribute, cell, threshold_sql(attribute, bound), is_zoned)
            for operator, bound in ((exp.GT, condition.above), (exp.LTE, condition.up_to))
            if bound is not None
        ]
        return bounds[0] if len(bounds) == 1 else exp.And(this=bounds[0], expression=bounds[1])

    def _compare(
        self,
        operator: type[exp.Binary],
        attribute: Attribute,
        cell: exp.Expr,
        literal: exp.Expr,
        is_zoned: bool,
    ) -> exp.Expr:
        cell = cell.copy()
        if is_zoned:  # a bare timestamp would be taken in the session's time zone
            literal = self.instant(exp.Literal.string(f"{literal.name}+00:00"))
        if attribute.storage in ("text", "other"):
            cell = exp.cast(cell, exp.DType.TEXT, copy=False) if attribute.storage == "other" else cell
            cell, literal = self.exact_text(cell), self.text(literal.name)
        elif attribute.storage in ("date", "timestamp") and self.moment:
            cell, literal = self.moment(cell), self.moment(literal.this)
        elif attribute.storage in ("number", "float"):
            cell, literal = self.number(cell), self._number(attribute, literal)
        return operator(this=cell, expression=literal)

    def _number(self, attribute: Attribute, literal: exp.Expr) -> exp.Expr:
        """Beside a decimal literal, a single-precision column would be compared in single precision."""
        text = literal.name if isinstance(literal, exp.Cast | exp.Literal) else literal.sql()
        number = float(text)
        is_whole = text.removeprefix("-").isdecimal()
        if is_whole and (attribute.is_categorical or abs(number) < _WHOLE_NUMBERS_IN_A_FLOAT):
            return literal
        return self.double(number)


DIALECTS = {
    "duckdb": Dialect(is_infinite=_is_infinite),
    "postgres": Dialect(
        double=double_sql,
        is_nan=_equals_nan,
        is_infinite=_is_infinite,
        has_star_except=False,
        inlines_subqueries=True,
    ),
    "sqlite": Dialect(
        double=_sqlite_double,
        is_nan=_sqlite_is_word,
        number=lambda column: exp.Add(this=column, expression=exp.Literal.number(0)),
        moment=lambda moment: call("JULIANDAY", moment),
        has_star_except=False,
        needs_qualified_names=True,
        deepest_case=7,
    ),
    "mysql": Dialect(is_nan=None, exact_text=_as_bytes, moment=_unchanged, has_star_except=False),
    "spark": Dialect(text=_without_variables),
    "bigquery": Dialect(moment=_unchanged),
    "snowflake": Dialect(double=double_sql, is_nan=_equals_nan),
    "clickhouse": Dialect(instant=lambda text: call("parseDateTime64BestEffort", text, 6)),
}
