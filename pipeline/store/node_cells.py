"""How a condition reads each column, so that it selects the same rows in the source table as in `data`."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from ..base.sql_builder import call, relation
from ..dialects.parts import either_column
from ..load.cells import spellings
from ..load.cells.categories import trimmed
from ..load.cells.matching import TRUTH
from ..load.cells.missing_codes import with_missing_codes
from ..load.derive.derivation import Derivation
from ..load.fields import Field, try_cast
from ..load.periods import is_within, period_named
from ..load.source_cells import source_sql
from ..load.source_names import SourceName
from ..load.table import DATE_COLUMN, OTHER_ROWS, Column, Table
from ..model.condition import is_part_of_a_date
from ..model.predicates import Cell
from ..model.reading import Input, Reading


class ServerCells:
    def __init__(self, table: Table) -> None:
        self._table = table

    def cell(self, column: Column, *, is_shown: bool = False) -> Cell:
        return Cell(self._table.server_cells[column.name])

    def filters(self) -> list[exp.Expr]:
        """The conditions that exclude the source rows that training left out, such as those with no label."""
        return [self._over_source(test) for test in self._table.filters]

    def _over_source(self, clean: exp.Expr) -> exp.Expr:
        cells = self._table.server_cells
        return clean.transform(lambda node: cells[node.name].copy() if isinstance(node, exp.Column) else node)


class FileCells:
    def __init__(self, table: Table) -> None:
        self._table, self._taken = table, {column.name.lower() for column in table.columns}

    def cell(self, column: Column, *, is_shown: bool = False) -> Cell:
        """The SQL of a column's value. If it `is_shown` in reports, it lists no cell of an ignored column."""
        if derivation := Derivation.of(column.reading):
            return Cell(self._derived(column, derivation, is_shown) or exp.column(column.name, quoted=True))
        cell = source_sql(column, self._named(column.name))
        if column.reading.source_spellings is not None and column.missing:
            # The cells that --na names were already missing when --query read the source.
            cell = _without_codes(cell, column.reading)
        return Cell(cell, _spellings(column.reading, column.values))

    def filters(self) -> list[exp.Expr]:
        """The conditions that exclude a batch's other groups, rows on neither side, and rows with no label.

        Rows with a count of 0 need no condition, since they add nothing to any figure.
        """
        table = self._table
        tests = [self._is_in_group(table.named(table.facts["by"]))] if "by" in table.facts else []
        if OTHER_ROWS in table.facts and (side := table.with_role("side")):
            tests.append(self._is_on_a_side(side))
        if int(table.facts.get("unlabelled_rows", 0)):
            target, cell = table.target.attribute, self.cell(table.target, is_shown=True)
            tests.append(
                cell.is_among(target, target.values) if target.values else call("isfinite", cell.sql)
            )
        return tests

    def _is_on_a_side(self, side: Column) -> exp.Expr:
        if DATE_COLUMN not in self._table.facts:
            return self.cell(side, is_shown=True).is_among(side.attribute, side.values)
        date = self._table.named(self._table.facts[DATE_COLUMN])
        periods = [period for value in side.values if (period := period_named(value))]
        return is_within(self.cell(date, is_shown=True).sql, date.storage, periods)

    def _is_in_group(self, divider: Column) -> exp.Expr:
        cell, table = self.cell(divider), self._table
        query = exp.select(exp.cast(divider.value, "text")).distinct().from_(relation(table.rows))
        found = {text for (text,) in table.engine.rows("group", query)}
        own = sorted(text for text in found if text is not None and "\0" not in text)
        if divider.storage == "text" and divider.reading.written:
            marks = dict.fromkeys(spellings.MISSING) if None in found else {}
            # A reader that guesses types makes Yes and No into booleans.
            truths = {TRUTH[text.lower()]: text for text in own if text.lower() in TRUTH}
            cell = Cell(call("trim", exp.cast(cell.sql, "text")), marks | truths)
        if None in found or not own:
            return cell._replace(spellings={**cell.spellings, **dict.fromkeys(own)}).is_missing()
        return cell.is_among(divider.attribute, own)

    def _named(self, name: str) -> exp.Expr:
        """Where `data` has a tidied name, COLUMNS finds the column by that name or by the source's.

        DuckDB allows only one distinct COLUMNS in each term of a WHERE clause or a SELECT list. It takes two
        equal patterns for the same, but not two equal lambdas.
        """
        in_source = SourceName.of(name, self._table.named(name).reading).loaded
        if in_source.lower() in self._taken:
            return exp.column(name, quoted=True)
        return either_column(name, in_source)

    def _derived(self, column: Column, derivation: Derivation, is_shown: bool) -> exp.Expr | None:
        """The column computed from its inputs, or None if no one expression does that in both tables."""
        inputs = {}
        for name, own in derivation.inputs.items():
            source = self._table.named(name)
            if source.storage != own.storage and source is not column:
                return None
            if own.storage != "text":
                inputs[name] = self.cell(source).sql
                continue
            if source is column:
                return self._time_of_day(derivation, name)
            values = _values_of_cells(own)
            if values and is_shown and source.role == "ignored":
                return None
            inputs[name] = _clean_text(_without_codes(self._named(name), own.reading), values, own)
        if sum(bool(each.find(exp.Columns)) for each in inputs.values()) > 1:
            return None
        if is_part_of_a_date(derivation.sql) or column.reading.listed:  # These need no cast.
            return derivation.value(inputs, "duckdb").unnest()
        value = derivation.field(column.name, column.storage, inputs, "duckdb").value
        return exp.paren(value) if column.storage == "boolean" else value

    def _time_of_day(self, derivation: Derivation, name: str) -> exp.Expr:
        """The source holds a clock's time, and `data` its seconds under the same name."""
        text = call("trim", exp.cast(self._named(name), "text"))
        text = _without_codes(text, derivation.inputs[name].reading)
        return call("coalesce", try_cast(text, "double"), derivation.value({name: text}, "duckdb"))


def _spellings(reading: Reading, values: Sequence[str]) -> dict[str, str | None]:
    """The cells that training respelled. --query does so in each file, before the result's own are merged."""
    earlier, own = reading.source_spellings or {}, reading.spellings
    respelled = {
        cell: value and own.get(value, value) for cell, value in earlier.items() if cell not in values
    }
    return {**respelled, **own}


def _without_codes(cell: exp.Expr, reading: Reading) -> exp.Expr:
    return with_missing_codes(Field("", "text", cell, cell), reading.na).value


def _values_of_cells(described: Input) -> dict[str, str | None]:
    """Of an expression's text input: the value of each cell that a cast to text would get wrong."""
    # A reader that guesses types makes Yes and No into booleans.
    are_truths = all(value.lower() in TRUTH for value in described.values)
    values: dict[str, str | None] = {value: value for value in described.values if are_truths}
    for cell, value in _spellings(described.reading, described.values).items():
        # `data` holds the cell trimmed, or in one of the spellings that were merged.
        values |= dict.fromkeys((cell, cell.strip(" "), spellings.strip(cell)), value)
    return values


def _clean_text(cell: exp.Expr, values: Mapping[str, str | None], described: Input) -> exp.Expr:
    text = exp.cast(cell, "text")
    if not described.values:
        return trimmed(Field("", "text", text, text, written=described.reading.written))
    ifs = [exp.If(this=exp.convert(written), true=exp.convert(value)) for written, value in values.items()]
    return exp.Case(this=cell, ifs=ifs, default=text) if ifs else text
