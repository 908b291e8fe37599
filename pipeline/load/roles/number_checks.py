"""Checks on a column's numbers: outliers that may be codes for missing, and numbers too long for a double.

Codes such as 999 and -200 lie far from all other values. As doubles, 2⁵³ and 2⁵³ + 1 would become one value.
"""

from collections.abc import Iterator, Mapping, Sequence

from sqlglot import exp

from ...base.errors import InputError
from ...base.messages import Message, _, plural
from ...base.sql_builder import call, fill, relation
from ...base.text import number_text
from ...engines.base import Engine
from ...model.arrays import LARGEST_EXACT_WHOLE
from ...model.predicates import double_sql
from ..fields import FIRST_ROWS, Field, batches, first_rows, try_cast
from .profile import Profile

# A value is far if the gap to the other values is this many times their whole range.
_FAR = 3
# Values within this share of the extreme one count with it, as 97 and 98 do with 99.
_NEAR = 0.03
_MOST_FAR_VALUES, _FEWEST_ROWS = 4, 20


def outlier_notices(
    engine: Engine, rows: exp.Expr, fields: Sequence[Field], profiles: Mapping[str, Profile]
) -> Iterator[Message]:
    """The first rows clear most columns: if they leave no wide gap, then neither do all the rows."""
    doubted = [column for column in fields if profiles[column.name].known >= _FEWEST_ROWS]
    if any(profiles[column.name].known > FIRST_ROWS for column in doubted):
        cleared = {
            column.name
            for column, above_low, below_high in _inner_ends(engine, first_rows(rows), doubted, profiles)
            if above_low < below_high
            and not _usual_range(*profiles[column.name].finite_range, above_low, below_high)
        }
        doubted = [column for column in doubted if column.name not in cleared]
    for column, above_low, below_high in _inner_ends(engine, rows, doubted, profiles):
        if usual := _usual_range(*profiles[column.name].finite_range, above_low, below_high):
            yield from _notice(engine, rows, column, *usual)


def _inner_ends(
    engine: Engine, rows: exp.Expr, fields: Sequence[Field], profiles: Mapping[str, Profile]
) -> Iterator[tuple[Field, float, float]]:
    """Each column with the figures of `_next_to_ends`, if these rows have both."""
    for batch in batches(fields):
        ends = [end for column in batch for end in _next_to_ends(column, profiles[column.name])]
        named = [end.as_(f"end_{place}") for place, end in enumerate(ends)]
        [found] = engine.rows("profile", exp.select(*named, copy=False).from_(relation(rows), copy=False))
        for column, above_low, below_high in zip(batch, found[::2], found[1::2], strict=True):
            if above_low is not None and below_high is not None:
                yield column, above_low, below_high


def _number(column: Field) -> exp.Expr:
    return exp.cast(column.value, "double")


def _next_to_ends(column: Field, profile: Profile) -> tuple[exp.Expr, exp.Expr]:
    """The least value above the lowest ones, and the greatest below the highest ones."""
    (low, high), number = profile.finite_range, _number(column)
    return (
        exp.Min(this=exp.case().when(number > double_sql(low + _NEAR * abs(low)), number)),
        exp.Max(this=exp.case().when(number < double_sql(high - _NEAR * abs(high)), number)),
    )


def _usual_range(low: float, high: float, above_low: float, below_high: float) -> tuple[float, float] | None:
    """The range of the other values, if one end or both are far from them."""
    for start, end in ((above_low, below_high), (low, below_high), (above_low, high)):
        gaps = [gap for gap in (start - low, high - end) if gap]
        if start < end and gaps and min(gaps) > _FAR * (end - start):
            return start, end
    return None


def _notice(engine: Engine, rows: exp.Expr, column: Field, low: float, high: float) -> Iterator[Message]:
    number = _number(column)
    is_far = exp.or_(number < double_sql(low), number > double_sql(high))
    far = exp.select(number.as_("far")).from_(relation(rows)).where(is_far)
    query = exp.select("far", "count(*) as n").from_(relation(far, "far_rows")).group_by("far")
    found = sorted(engine.rows("profile", query.limit(_MOST_FAR_VALUES + 1)))
    if len(found) <= _MOST_FAR_VALUES:
        yield plural(
            "In {name!q}, {n:,} row has {values}, far from all the rest, which run from {low} to {high}. "
            "If that means missing, add --na {name!q}={marker}.",
            "In {name!q}, {n:,} rows have {values}, far from all the rest, which run from {low} to {high}. "
            "If that means missing, add --na {name!q}={marker}.",
            n=sum(n for _value, n in found),
            name=column.name,
            values=[number_text(value) for value, _n in found],
            low=number_text(low),
            high=number_text(high),
            marker=number_text(max(found, key=lambda each: each[1])[0]),
        )


def check_kept_apart(
    engine: Engine, rows: exp.Expr, column: Field, profile: Profile, *, may_round: bool
) -> Iterator[Message]:
    """Refuse a column in which different numbers become one value, or with `may_round` say so."""
    categories = profile.values.values() if column.is_number else ()
    if max(map(abs, (*profile.finite_range, *map(float, categories)))) < LARGEST_EXACT_WHOLE:
        return
    exact = column.original
    if column.written:
        exact = call("coalesce", try_cast(exact, "hugeint"), try_cast(column.value, "hugeint"))
    # Categories keep the column's own type, which is a double only if it can have fractions.
    held = column.value if categories else exp.cast(column.value, "double")
    query = fill(
        "load/merged_numbers", rows=rows, exact=exact, held=held, limit=double_sql(LARGEST_EXACT_WHOLE)
    )
    [(numbers, values)] = engine.rows("profile", query)
    if numbers <= values:
        return
    if categories:
        raise InputError(
            _(
                "{name!q} has different numbers that agree in their first 15 digits. To keep them apart, "
                "cast it to text with --query.",
                name=column.name,
            )
        )
    if not may_round:
        raise InputError(
            _(
                "{name!q} has different numbers that agree in their first 15 digits, which is all that a "
                "tree can compare. Add --categorical {name!q} if they are codes, --ignore {name!q}, or "
                "--numeric {name!q} to round them.",
                name=column.name,
            )
        )
    yield _("In {name!q}, numbers are rounded to about 15 digits, so some become equal.", name=column.name)
