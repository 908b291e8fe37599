"""Which text columns hold numbers or dates, judged on all of their cells."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sqlglot import exp

from ...errors import InputError
from ...templates import fill, relation
from ...text import Phrase
from ...tree import Kind, Storage
from ..fields import Field, Request, Sheet
from ..names import quote
from ..roles.identifiers import is_key_name
from . import dates, numbers, units
from .shapes import Shapes, count_shapes, is_figure, is_missing_number, size

# A column of numbers and words is categories if it has no more values than this, as 0, 1, 2 and 3+.
_FEW_VALUES = 10
_CODE_SHAPES = {"9", "09", "9" * 16}


class Wish(NamedTuple):
    """What is known of a column beforehand: from an option, from its format or from the training rows."""

    kind: Kind | None = None
    # Whether cells that can't be read count as missing, instead of being an error.
    forgiving: bool = False
    reading: Mapping[str, Any] = {}
    # An ignored column is typed only where that raises no question.
    optional: bool = False

    @property
    def trained(self) -> Mapping[str, Any] | None:
        """How training read the column, if this is a test or prediction file."""
        return self.reading if self.forgiving and self.reading else None


class _Strays(NamedTuple):
    n: int
    cell: str
    row: int
    distinct_strays: int
    distinct_cells: int


def interpret(sheet: Sheet, request: Request, wishes: Mapping[str, Wish], all_rows: exp.Expr) -> None:
    """Give types to the columns named in `wishes`. `all_rows` is the rows as messages number them."""
    fields = [column for column in sheet.fields if column.name in wishes]
    shapes = dict(
        zip((column.name for column in fields), count_shapes(request.local, sheet.rows, fields), strict=True)
    )
    reader = _Reader(sheet, request, shapes, all_rows)
    typed = {column.name: reader.read(column, wishes[column.name]) for column in fields}
    sheet.fields = [typed.get(column.name, column) for column in sheet.fields]


class _Reader:
    def __init__(self, sheet: Sheet, request: Request, shapes: dict[str, Shapes], all_rows: exp.Expr) -> None:
        self.sheet, self.local, self.shapes, self.all_rows = sheet, request.local, shapes, all_rows
        self.date_order = request.options.date_order

    def read(self, column: Field, wish: Wish) -> Field:
        """The column typed, or else as it was."""
        said = len(self.sheet.notices)
        try:
            typed = self._read_with_unit(column, wish) or self._read(column, wish)
        except InputError:
            if not wish.optional:
                raise
            typed = column
        if wish.optional:
            del self.sheet.notices[said:]
        return typed

    def _read_with_unit(self, column: Field, wish: Wish) -> Field | None:
        name, shapes = quote(column.name), self.shapes[column.name]
        unit = units.shared_unit(shapes)
        if wish.trained:
            shown, unit = unit, wish.trained.get("unit")
            if unit and shown not in (None, unit) and not shapes.numbers:
                raise InputError(f"{name} is in {quote(shown)}, and in training it was in {quote(unit)}.")
        elif shapes.numbers and (wish.forgiving or is_key_name(column.name)):
            return None
        if unit is None or shapes.words is None:
            return None
        found = units.without_unit(self.local, self.sheet.rows, column, shapes, unit, wish.kind == "numeric")
        if found is None:
            return None
        if shapes.numbers and not wish.trained:  # 9k beside 520 is not 9
            strays = self._find_strays(column, exp.case().when(is_figure(column.value), exp.true()))
            assert strays is not None
            plain = quote(next(iter(shapes.numbers.values())).greatest)
            fault = _fault(column, strays, "numeric")
            raise InputError(f"{fault.en}, beside {plain} with no unit. {_ways_out(name)}")
        bare, self.shapes[column.name] = found
        typed = self._read(bare, wish)
        if typed is bare:
            self.shapes[column.name] = shapes
            return column
        self._notice(
            f"{name} is read as numbers, in {quote(unit)}.", f"{name} 列按数字读取，单位为 {quote(unit)}。"
        )
        return replace(typed, reading={**typed.reading, "unit": unit})

    def _read(self, column: Field, wish: Wish) -> Field:
        shapes = self.shapes[column.name]
        kind = wish.kind or _likely_kind(shapes)
        if kind == "categorical":
            return column
        if (
            wish.forgiving
            and not wish.trained
            and size(shapes.dates.values()) > size(shapes.numbers.values())
        ):
            kind = "date"  # --numeric asks for thresholds, which dates have too
        if wish.kind is None and shapes.words and self._is_text(column, kind):
            return column
        if kind == "date":
            column = replace(column, value=dates.without_infinity(column.value))
        typed, is_all_read = (self._as_numbers if kind == "numeric" else self._as_dates)(column, wish)
        strays = None if is_all_read else self._find_strays(column, typed.value)
        if strays is None:
            return typed
        fault = _fault(column, strays, kind)
        if wish.forgiving and strays.n < shapes.total:
            self._notice(f"{fault.en}; such cells count as missing.", f"{fault.zh}，按缺失值处理。")
            return typed
        if wish.kind is not None:
            raise InputError(
                f"{fault.en}. The column has to hold {'dates' if kind == 'date' else 'numbers'}."
            )
        raise InputError(f"{fault.en}. {_ways_out(quote(column.name))}")

    def _is_text(self, column: Field, kind: Kind) -> bool:
        """Whether words among numbers or dates are values in their own right, rather than slips."""
        shapes = self.shapes[column.name]
        assert shapes.words is not None
        share = shapes.words.n / shapes.total
        strays = self._find_strays(column, exp.case().when(is_figure(column.value), exp.true()))
        if strays is None or is_key_name(column.name):
            return strays is not None
        if share > 0.1 and strays.distinct_strays > _FEW_VALUES:  # ticket numbers, some with letters
            return True
        is_counted = kind == "numeric" and not numbers.depends_on_mark(shapes.numbers)
        if strays.distinct_cells > _FEW_VALUES or not (is_counted or share >= 0.2):
            return False
        if strays.n <= max(1, shapes.total // 100):
            fault = _fault(column, strays, kind)
            self._notice(f"{fault.en}, so the column is categorical.", f"{fault.zh}，整列按离散属性处理。")
        return True

    def _as_numbers(self, column: Field, wish: Wish) -> tuple[Field, bool]:
        shapes = self.shapes[column.name]
        mark = shapes.decimal_mark or self._guess_mark(column, wish)
        readable = shapes.numbers_with(mark)
        is_all_read = size(readable.values()) == shapes.total
        is_plain = readable.keys() <= numbers.PLAIN_SHAPES and (mark == "." or "9.999" not in readable)
        if is_plain and is_all_read:
            value = numbers.plain_number(column.value)
        else:
            value = numbers.written_number(column.value, mark)
        reading = {
            "decimal": mark if numbers.depends_on_mark(readable) else None,
            "scale": units.read_scale(column.name, shapes, wish.trained),
            "currency": units.read_currency(column.name, shapes, wish.trained),
        }
        if reading["scale"] == "percent":
            self._notice(
                f"The percentages in {quote(column.name)} are read as fractions: 50% is 0.5.",
                f"{quote(column.name)} 列的百分数按小数处理：50% 即 0.5。",
            )
        return _typed(column, "number", value, reading), is_all_read

    def _guess_mark(self, column: Field, wish: Wish) -> str:
        """The decimal mark of a column whose cells fit both, from the rest of the file."""
        doubtful = {
            shape: cells.least
            for shape, cells in self.shapes[column.name].numbers.items()
            if numbers.depends_on_mark([shape])
        }
        if not doubtful:
            return "."
        shape, example = next(iter(doubtful.items()))
        delimiter = self.sheet.facts.get("delimiter")
        if "," not in shape and delimiter in (None, ","):
            return "."
        elsewhere = {other.decimal_mark for other in self.shapes.values() if not other.words} - {None}
        usual = "," if delimiter == ";" and "," in shape else "."
        mark = str(elsewhere.pop() if len(elsewhere) == 1 else wish.reading.get("decimal") or usual)
        if "," in shape or mark == ",":
            name, example = quote(column.name), quote(example)
            if mark in shape:
                self._notice(
                    f"In {name}, {example} is read with a decimal comma.",
                    f"{name} 列中 {example} 的逗号按小数点处理。",
                )
            else:
                self._notice(
                    f"In {name}, {example} is read as thousands.",
                    f"{name} 列中 {example} 的分隔符按千位分隔符处理。",
                )
        return mark

    def _as_dates(self, column: Field, wish: Wish) -> tuple[Field, bool]:
        shapes = self.shapes[column.name].dates
        day_first = None
        if dates.depends_on_order(shapes):
            day_first = self.date_order == "dmy" if self.date_order else self._shown_order(column)
            if day_first is None:
                day_first = self._guess_order(column, wish)
            order = Phrase("day first", "日在前") if day_first else Phrase("month first", "月在前")
            name = quote(column.name)
            self._notice(f"The dates in {name} are read {order.en}.", f"{name} 列的日期按{order.zh}读取。")
        value = dates.written_date(column.value, shapes, bool(day_first))
        storage: Storage = "timestamp" if dates.has_time(shapes) else "date"
        # A cell of the right shape may still name no day, such as 2023-02-30.
        return _typed(
            column, storage, value, {"day_first": day_first, "zoned": dates.has_zone(shapes)}
        ), False

    def _shown_order(self, column: Field) -> bool | None:
        """Whether the day comes first, if a number above 12 shows it."""
        shapes = self.shapes[column.name].dates
        counts = [exp.Count(this=dates.written_date(column.value, shapes, first)) for first in (True, False)]
        query = exp.select(*counts).from_(relation(self.sheet.rows))
        day_first, month_first = self.local.rows("profile", query)[0]
        return None if day_first == month_first else bool(day_first > month_first)

    def _guess_order(self, column: Field, wish: Wish) -> bool:
        if (trained := wish.reading.get("day_first")) is not None:
            return bool(trained)
        shapes = self.shapes[column.name].dates
        if all("9.9" in shape[:4] for shape in shapes):  # nobody writes month.day.year
            return True
        elsewhere = {
            self._shown_order(other)
            for other in self.sheet.fields
            if other.name in self.shapes and dates.depends_on_order(self.shapes[other.name].dates)
        } - {None}
        if len(elsewhere) == 1:
            return bool(elsewhere.pop())
        example = next(cells.greatest for shape, cells in shapes.items() if dates.depends_on_order([shape]))
        name = quote(column.name)
        raise InputError(
            f"No date in {name} shows whether the day or the month comes first, as in {quote(example)}. "
            "Add --date-order dmy or --date-order mdy."
        )

    def _find_strays(self, column: Field, value: exp.Expr) -> _Strays | None:
        """The cells that are neither readable nor missing, and the first of them."""
        is_stray = exp.and_(value.is_(exp.Null()), exp.not_(is_missing_number(column.value)))
        query = fill("load/strays", rows=self.sheet.rows, cell=column.value, is_stray=is_stray)
        count, cell, *distinct = self.local.rows("profile", query)[0]
        if not count:
            return None
        is_example = column.value.eq(exp.convert(cell))
        query = fill("load/first_row", rows=self.all_rows, condition=is_example)
        return _Strays(count, cell, self.local.rows("profile", query)[0][0], *distinct)

    def _notice(self, english: str, chinese: str) -> None:
        self.sheet.notices.append(Phrase(english, chinese))


def _fault(column: Field, strays: _Strays, kind: Kind) -> Phrase:
    what = Phrase("a number", "数字") if kind == "numeric" else Phrase("a date", "日期")
    name, cell = quote(column.name), quote(strays.cell)
    others = f" (one of {strays.n:,} such cells)" if strays.n > 1 else ""
    return Phrase(
        f"Data row {strays.row:,} has {cell} in {name}, which is not {what.en}{others}",
        f"{name} 列有 {strays.n:,} 个单元格不是{what.zh}（如第 {strays.row:,} 条数据的 {cell}）",
    )


def _ways_out(name: str) -> str:
    return (
        f"Correct it, or add --numeric {name} to count such cells as missing, "
        f"--categorical {name} or --ignore {name}."
    )


def _typed(column: Field, storage: Storage, value: exp.Expr, reading: Mapping[str, Any]) -> Field:
    return replace(column, storage=storage, value=value, reading=reading, code=None, dictionary=())


def _likely_kind(shapes: Shapes) -> Kind:
    """Numbers or dates if most cells are, or all but one word that may stand for missing."""
    one_word = shapes.words.n if shapes.words and shapes.words.least == shapes.words.greatest else 0

    def is_enough(count: int) -> bool:
        return count > 0 and (count * 2 > shapes.total or count + one_word == shapes.total)

    if is_enough(size(shapes.dates.values())):
        # 2019-20 is a season, and only its neighbours could tell 2011-12 from a month.
        is_season = any(
            shape == "9999-99" and int(cells.greatest.strip()[-2:]) > 12
            for shape, cells in shapes.dates.items()
        )
        return "categorical" if is_season else "date"
    written = shapes.numbers.keys()
    are_codes = written <= _CODE_SHAPES and ("09" in written or "9" not in written)
    return "numeric" if is_enough(size(shapes.numbers.values())) and not are_codes else "categorical"
