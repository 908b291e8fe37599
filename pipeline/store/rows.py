"""The training rows, packed for counting. The run file shows them through the view `data`."""

from sqlglot import exp

from ..base.sql_builder import relation
from ..count.packing import Packing, fields_sql, word_column
from ..engines.duckdb import DuckDB
from ..load.table import Column

_TABLE = "stored_rows"


class EncodedRows:
    """A temporary table of the training rows, in the source's order and as the run file will hold them."""

    def __init__(self, local: DuckDB, packing: Packing) -> None:
        self._local, self._packing, columns = local, packing, packing.table.columns
        # The columns that are kept as they are, and not as codes.
        self._plain: dict[str, exp.Expr] = {
            column.name: exp.column(f"column_{position}")
            for position, column in enumerate(columns)
            if column.role == "ignored" or column.kind != "categorical"
        }
        kept = [each.value.as_(self._plain[each.name].name) for each in columns if each.name in self._plain]
        self._rows = local.keep("encode rows", packing.encode(kept))
        words = map(word_column, range(packing.words))
        self._stored = ["label", *(column.name for column in (*words, *self._plain.values()))]

    @property
    def for_counting(self) -> exp.Select:
        packing = self._packing
        counted = [exp.column("label"), *packing.attribute_columns(()), *packing.plain_columns(self._plain)]
        return exp.select(*counted).from_(relation(self._rows))

    def add_bins(self, packing: Packing) -> None:
        """Go on with a packing that has bins, and give the rows their words."""
        without, self._packing = self._rows, packing
        numbers = exp.select("*", *packing.plain_columns(self._plain)).from_(relation(without))
        self._rows = self._local.keep("encode bins", packing.with_bins(numbers, self._stored))
        self._local.release(without)

    def store(self) -> None:
        """Copy the rows into the run file, with the view `data` that decodes them."""
        local, packing, table, cells = self._local, self._packing, self._packing.table, dict(self._plain)
        rows = exp.select(*self._stored).from_(relation(self._rows))
        local.rows("store data", exp.Create(this=exp.table_(_TABLE), kind="TABLE", expression=rows))
        for name, position in packing.label_fields.items():
            cells[name] = _decoded(local, packing, table.named(name), position, first_code=1)
        for field in packing.fields.values():
            column = packing.features[field.attribute]
            if column.name not in cells:
                cells[column.name] = _decoded(local, packing, column, fields_sql([field]), field.first_code)
        named = [exp.alias_(cells[column.name], column.name, quoted=True) for column in table.columns]
        view = exp.select(*named, copy=False).from_(exp.table_(_TABLE, alias="stored"), copy=False)
        for reference in view.find_all(exp.Column):
            # Qualified, since a user's column may be named like one of ours.
            reference.set("table", exp.to_identifier("stored"))
        local.rows("store data", exp.Create(this=exp.table_("data"), kind="VIEW", expression=view))
        local.script(
            "store data",
            "comment on table stored_rows is 'One row is a row of data, with its categories as codes.';"
            "comment on view data is 'One row is a training row.';",
        )


def _decoded(local: DuckDB, packing: Packing, column: Column, stored: exp.Expr, first_code: int) -> exp.Expr:
    values = exp.convert([None, *column.values][first_code:])
    place = exp.Add(this=exp.cast(stored, "bigint"), expression=exp.convert(1))
    text = exp.Anonymous(this="list_extract", expressions=[values, place])
    source_type = "VARCHAR"
    if column.storage != "text":
        cells = exp.select(column.value).from_(relation(packing.table.rows))
        source_type = local.rows("store data", exp.Describe(this=cells))[0][1]
    return exp.cast(text, exp.DataType.build(source_type, dialect="duckdb"), copy=False)
