"""The tree as a SELECT that adds its answers to a table.

The query reads the columns that the tree asks about, one CASE finds each row's node, and a lookup gives that
node's answers. Under `spread` a row may reach several nodes, so its prediction is a weighted sum instead.
The findings alone are a shorter query of the same kind, with one CASE over their conditions.
"""

import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from ...base.errors import InputError
from ...base.messages import Language, _
from ...base.text import unused_name
from ...dialects import DIALECTS
from ...dialects.base import Dialect
from ...dialects.parts import Lookup, Step, WorkingColumns, add_columns, case, whole, with_exponent
from ...load.derive.derivation import Derivation, source_columns
from ...load.table import StoredColumn
from ...model.attribute import Attribute, Storage
from ...model.segment import Segment
from ...model.tree import Tree
from ...score.findings import ranks_at_nodes
from ...score.first_match import first_match
from ...score.questions import Questions, asked_about
from ...score.route import route
from ...score.scoring import (
    answer_names,
    label_literals,
    node_probability,
    pick,
    segment_names,
    spread_steps,
    working_stem,
)
from .cells import clean_cell, clean_storage
from .dbt import as_model
from .header import header, segments_summary, tree_summary
from .layout import laid_out

_NAME_PART = re.compile(r'"((?:[^"]|"")+)"|`([^`]+)`|([^."`]+)')
_TABLE_NAME = re.compile(rf"(?:{_NAME_PART.pattern})(?:\.(?:{_NAME_PART.pattern})){{0,2}}")
# With the rest of a working column's name, this fits PostgreSQL's 63 bytes.
_LONGEST_NAME_BYTES = 32


class SqlOptions(NamedTuple):
    """What a user asks of exported SQL."""

    dialect: str = "duckdb"
    table: str = "data"
    prefix: str = ""
    raw: bool = False
    for_dbt: bool = False  # whether `table` names a dbt model
    lang: Language = "en"


def tree_sql(
    tree: Tree, columns: Sequence[StoredColumn], findings: Sequence[Segment], options: SqlOptions
) -> str:
    names = answer_names(tree, (column.attribute.name for column in columns), options.prefix)
    draft = _Draft(tree, columns, asked_about(tree) | _named_by(tree, findings), options)
    are_nodes = all(finding.tree is tree for finding in findings)
    segments = segment_names(tree, options.lang)
    query = _query(draft.questions, draft.table, draft.working, names, findings, are_nodes, segments)
    return draft.text(tree_summary(tree.target, options.dialect), query)


def segments_sql(
    tree: Tree, columns: Sequence[StoredColumn], findings: Sequence[Segment], options: SqlOptions
) -> str:
    """A SELECT that adds only `finding`, and so needs only the columns that the findings name."""
    name = unused_name(f"{options.prefix}finding", (column.attribute.name for column in columns))
    draft = _Draft(tree, columns, _named_by(tree, findings), options)
    query = _with_answers(
        draft.questions.dialect, draft.table, draft.working, {name: _first_match(draft.questions, findings)}
    )
    return draft.text(segments_summary(tree.target.name, findings, options.dialect), query)


def _named_by(tree: Tree, findings: Sequence[Segment]) -> set[str]:
    return {tree.attributes[step.attribute].name for finding in findings for step in finding.path}


def _first_match(questions: Questions, findings: Sequence[Segment]) -> exp.Expr:
    if not findings:  # a bare NULL would have no type
        return exp.Nullif(this=whole(0), expression=whole(0))
    return first_match(questions, [finding.path for finding in findings])


def _with_answers(dialect: Dialect, table: exp.Table, working: WorkingColumns, answers: Step) -> exp.Select:
    """The table with answers that need no lookup."""
    if working.steps:
        return dialect.with_answers(table, working, answers)
    return add_columns(table, answers)


class _Draft:
    """What both kinds of query share: the table, the working columns of the `needed` attributes, the text."""

    def __init__(
        self, tree: Tree, columns: Sequence[StoredColumn], needed: Collection[str], options: SqlOptions
    ) -> None:
        if options.dialect not in DIALECTS:
            raise InputError(
                _(
                    "{option} is one of {choices}; got {given!r}.",
                    option="--dialect",
                    choices=[*DIALECTS],
                    given=options.dialect,
                )
            )
        dialect, stem = DIALECTS[options.dialect], working_stem(each.attribute.name for each in columns)
        dialect.check_names(options.table, options.prefix)
        asked = [column for column in columns if column.attribute.name in needed]
        self.table = _table(f"{stem}source" if options.for_dbt else options.table, dialect.name)
        clean_tree, self.working = _reading(tree, asked, columns, dialect, self.table, stem, options.raw)
        self.questions = Questions(clean_tree, dialect.name)
        self._options, self._read = options, source_columns(asked, columns)

    def text(self, summary: Sequence[str], query: exp.Select) -> str:
        options, dialect = self._options, self.questions.dialect
        comment = header(summary, self._read, dialect, options.raw)
        if options.for_dbt:
            sql = as_model(comment, query, self.table, options.table, dialect.name)
        else:
            sql = comment + laid_out(query, dialect.name)
        if notice := dialect.length_notice(sql):
            warnings.warn(notice.say(options.lang), stacklevel=5)
        return sql


def _reading(
    tree: Tree,
    asked: Sequence[StoredColumn],
    columns: Sequence[StoredColumn],
    dialect: Dialect,
    table: exp.Table,
    stem: str,
    raw: bool,
) -> tuple[Tree, WorkingColumns]:
    """The tree, with its attributes renamed to clean working columns, and the steps that make those."""
    storages: dict[str, Storage] = {}
    numbers = count(1)

    def working(column: StoredColumn) -> Attribute:
        hint = (
            re.sub(r"\W", "_", column.attribute.name).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
        )
        name = f"{stem}{next(numbers)}_{hint}"
        storages[name] = clean_storage(column)
        return replace(column.attribute, name=name, storage=storages[name])

    clean = {column.attribute.name: working(column) for column in asked}
    read, derived, inputs = Step(), Step(), Step()
    for column in asked:
        name, derivation = clean[column.attribute.name].name, Derivation.of(column.reading)
        if derivation is None:
            read[name] = clean_cell(dialect, table, column, raw)
            continue
        for each in derivation.input_columns(columns):
            if each.attribute.name not in inputs:
                cell = exp.column(working(each).name, quoted=True)
                read[cell.name] = clean_cell(dialect, table, each, raw)
                is_truth = each.attribute.storage == "boolean"
                inputs[each.attribute.name] = cell.eq(exp.convert("true")) if is_truth else cell
        derived[name] = _derived(dialect, derivation.value(inputs, dialect.name), column)
    attributes = tuple(clean.get(attribute.name, attribute) for attribute in tree.attributes)
    steps = [step for step in (read, derived) if step]
    return replace(tree, attributes=attributes), WorkingColumns(steps, storages, stem)


def _derived(dialect: Dialect, value: exp.Expr, column: StoredColumn) -> exp.Expr:
    """An expression's value, in the form of a clean column."""
    storage = column.attribute.storage
    if storage == "boolean":
        return case([(value, exp.convert("true")), (exp.not_(value), exp.convert("false"))])
    if storage == "number":
        return dialect.without_nan(exp.cast(value, exp.DType.DOUBLE))
    return dialect.as_text(value) if storage == "text" else value


def _query(
    questions: Questions,
    table: exp.Table,
    working: WorkingColumns,
    names: dict[str, str],
    findings: Sequence[Segment],
    are_nodes: bool,
    segments: Mapping[int, str],
) -> exp.Select:
    """`names` has the name in the result of each answer. The lookup has the findings if they `are_nodes`."""
    tree, stem = questions.tree, working.stem
    ranks = ranks_at_nodes(tree, [finding.end for finding in findings if are_nodes])
    labels = label_literals(questions) if tree.target.has_classes else []

    def constants(node: int) -> Step:
        own = _answers_at(tree, node, labels)
        if segments:
            return {"node": whole(node), "segment": questions.dialect.text(segments[node]), **own}
        return {"node": whole(node), **own} | ({"finding": whole(int(ranks[node]))} if are_nodes else {})

    def finished(answers: Step) -> Step:
        doubles = ("probability", "positive_probability") if labels else ("prediction",)
        answers |= {name: exp.Cast(this=answers[name], to=exp.DType.DOUBLE.into_expr()) for name in doubles}
        if "finding" in names:
            answers["finding"] = (
                exp.Nullif(this=answers["finding"], expression=whole(0))
                if are_nodes
                else _first_match(questions, findings)
            )
        return {name: answers[answer] for answer, name in names.items()}

    if not tree.is_split[0]:
        return _with_answers(questions.dialect, table, working, finished(constants(0)))

    steps, blended = list(working.steps), Step()
    if tree.missing == "spread":
        more, label, probabilities = spread_steps(questions, stem)
        steps, blended = steps + more, _blended(questions, label, probabilities)
    rows: dict[int, Step] = {}

    def reach(node: int) -> exp.Expr:
        rows[node] = constants(node)
        return whole(node)

    key = exp.column(f"{stem}node", quoted=True)
    steps.append({key.name: route(questions, reach)})
    listed = [answer for answer in next(iter(rows.values())) if answer not in blended]
    lookup = Lookup(
        f"{stem}answers",
        key,
        [names[answer] for answer in listed],
        [[rows[node][answer] for answer in listed] for node in sorted(rows)],
    )
    found: Step = {answer: exp.column(names[answer], lookup.name, quoted=True) for answer in listed}
    return questions.dialect.select(table, working._replace(steps=steps), lookup, finished(found | blended))


def _answers_at(tree: Tree, node: int, labels: Sequence[exp.Expr]) -> Step:
    def number(value: float) -> exp.Expr:
        is_short = value == round(value, 4) and 0 <= value <= 1
        return exp.Literal.number(value) if is_short else with_exponent(value)

    if not labels:
        return {"prediction": number(float(tree.prediction[node]))}
    return {
        "prediction": labels[tree.prediction[node]].copy(),
        "probability": number(node_probability(tree, node)),
        "positive_probability": number(float(tree.distribution(node)[tree.target.rate_index])),
    }


def _blended(questions: Questions, label: exp.Expr, probabilities: Sequence[exp.Expr]) -> Step:
    if not questions.tree.target.has_classes:
        return {"prediction": label}
    prediction = pick(label, label_literals(questions))
    return {
        "prediction": prediction,
        "probability": pick(label, probabilities),
        "positive_probability": probabilities[questions.tree.target.rate_index].copy(),
    }


def _table(name: str, dialect: str) -> exp.Table:
    """`name`, `schema.name` or `catalog.schema.name`. A plain word stays bare, for the engine to fold."""
    if not _TABLE_NAME.fullmatch(name):
        raise InputError(
            _('--table is a name such as data, sales.orders or "My table"; got {name!q}.', name=name)
        )
    keywords = sqlglot.Dialect.get_or_raise(dialect).tokenizer_class.KEYWORDS
    parts = [
        exp.to_identifier(bare, quoted=bare.upper() in keywords or None)
        if bare
        else exp.to_identifier(quoted.replace('""', '"') or backticked, quoted=True)
        for quoted, backticked, bare in _NAME_PART.findall(name)
    ]
    return exp.Table(**dict(zip(("this", "db", "catalog"), reversed(parts), strict=False)))
