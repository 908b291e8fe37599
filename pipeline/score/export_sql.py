"""The tree as a SELECT that adds prediction, probability and node to a table."""

import re
from collections.abc import Sequence

from sqlglot import Dialect, exp

from ..conditions import Condition
from ..errors import InputError
from ..load.table import StoredColumn
from ..tree import Tree
from .dialects import DIALECTS
from .questions import Questions, case
from .route import route
from .scoring import (
    Names,
    computed_once,
    label_literals,
    named,
    node_probability,
    node_sql,
    pick,
    spread,
    working_stem,
)

_NAME_PART = re.compile(r'"((?:[^"]|"")+)"|`([^`]+)`|([^."`]+)')
_TABLE_NAME = re.compile(rf"(?:{_NAME_PART.pattern})(?:\.(?:{_NAME_PART.pattern})){{0,2}}")


class _RawQuestions(Questions):
    """Asked of a user's own table, which may hold NaN, infinite dates and the spellings that were merged."""

    def __init__(self, tree: Tree, dialect: str, columns: Sequence[StoredColumn], table: exp.Table) -> None:
        super().__init__(tree, dialect)
        if self.dialect.needs_qualified_names:
            self.cells = [exp.column(cell.this, table.this) for cell in self.cells]
        asked = set(tree.attribute[tree.is_split].tolist())
        storages = ("number", "float", *(("date", "timestamp") if self.dialect.is_infinite else ()))
        # The columns in which more than NULL is missing.
        self._unclean = {place for place in asked if tree.attributes[place].storage in storages}
        self.zoned = {attribute.name for attribute, _, reading in columns if reading.get("zoned")}
        self._spellings: dict[tuple[str, str | None], list[str]] = {}
        for attribute, _, reading in columns:
            for spelling, value in reading.get("spellings", {}).items():
                self._spellings.setdefault((attribute.name, value), []).append(spelling)

    def clean_numbers(self, stem: str) -> dict[str, exp.Expr]:
        """Working columns with NULL for all that is missing. The questions ask those from now on."""
        columns = {}
        for position in sorted(self._unclean):
            name = f"{stem}{position}_{self.tree.attributes[position].name}"
            columns[name] = case([(self.is_missing(position), exp.Null())], self.cells[position])
            self.cells[position] = exp.column(name)
        self._unclean = set()
        return columns

    def is_missing(self, position: int) -> exp.Expr:
        cell, is_unclean = self.cells[position], position in self._unclean
        is_date = self.tree.attributes[position].storage in ("date", "timestamp")
        test = self.dialect.is_missing(cell, is_unclean and not is_date)
        if is_unclean and is_date and self.dialect.is_infinite:
            test = exp.Or(this=test, expression=self.dialect.is_infinite(cell.copy()))
        return self._or_spelled(test, position, None)

    def meets(self, condition: Condition) -> exp.Expr:
        test = super().meets(condition)
        return (
            test if condition.value is None else self._or_spelled(test, condition.attribute, condition.value)
        )

    def _or_spelled(self, test: exp.Expr, position: int, value: str | None) -> exp.Expr:
        spellings = self._spellings.get((self.tree.attributes[position].name, value))
        if not spellings:
            return test
        # As text, since the table may have given a type to a column of 0 and 1, or of yes and no.
        cell = self.dialect.exact_text(exp.cast(self.cells[position], exp.DType.TEXT))
        is_spelled = exp.In(this=cell, expressions=[self.dialect.text(spelling) for spelling in spellings])
        return exp.Paren(this=exp.Or(this=test, expression=is_spelled))


def tree_sql(tree: Tree, columns: Sequence[StoredColumn], dialect: str, table: str, prefix: str) -> str:
    if dialect not in DIALECTS:
        raise InputError(f"--dialect is one of {', '.join(DIALECTS)}; got {dialect!r}.")
    taken = [column.attribute.name for column in columns]
    names = Names.beside(taken, prefix)
    source = _table(table, dialect)
    questions = _RawQuestions(tree, dialect, columns, source)

    node = node_sql(questions)
    star = exp.Star()
    rows: exp.Expr = source
    if tree.missing == "branch" or not tree.is_split[0]:
        prediction, probability = _of_one_node(questions)
    else:
        start = source if questions.dialect.has_star_except else None
        numbers = questions.clean_numbers(working_stem(taken))
        scored = spread(questions, computed_once(questions, start, numbers) if numbers else start, taken)
        prediction, probability = pick(scored.label, label_literals(questions)), scored.probability
        if start:
            star.set("except_", [exp.column(name) for name in (*numbers, *scored.working_columns)])
            rows = scored.rows.subquery("scored", copy=False)
        else:
            # With no way to drop working columns from `*`, each row works out its answer in subqueries.
            prediction, probability = (
                _scalar(prediction, scored.rows.copy()),
                _scalar(probability, scored.rows),
            )

    probability = exp.Cast(this=probability, to=exp.DType.DOUBLE.into_expr())
    added = map(named, (prediction, probability, node), names)
    query = exp.Select(expressions=[star, *added]).from_(rows, copy=False)
    return query.sql(dialect, copy=False, pretty=True)


def _of_one_node(questions: Questions) -> tuple[exp.Expr, exp.Expr]:
    tree, labels = questions.tree, label_literals(questions)

    def probability(node: int) -> exp.Expr:
        share = node_probability(tree, node)
        return exp.Literal.number(share) if share == round(share, 4) else questions.dialect.double(share)

    return route(questions, lambda node: labels[tree.prediction[node]].copy()), route(questions, probability)


def _scalar(value: exp.Expr, rows: exp.Select) -> exp.Expr:
    query = exp.Select(expressions=[value]).from_(rows.subquery("scored", copy=False), copy=False)
    return exp.Subquery(this=query)


def _table(name: str, dialect: str) -> exp.Table:
    """`name`, `schema.name` or `catalog.schema.name`. A plain word stays bare, for the engine to fold."""
    if not _TABLE_NAME.fullmatch(name):
        raise InputError(f'--table is a name such as data, sales.orders or "My table"; got {name!r}.')
    keywords = Dialect.get_or_raise(dialect).tokenizer_class.KEYWORDS
    parts = [
        exp.to_identifier(bare, quoted=bare.upper() in keywords or None)
        if bare
        else exp.to_identifier(quoted.replace('""', '"') or backticked, quoted=True)
        for quoted, backticked, bare in _NAME_PART.findall(name)
    ]
    return exp.Table(**dict(zip(("this", "db", "catalog"), reversed(parts), strict=False)))
