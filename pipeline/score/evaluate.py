"""Count a tree's predictions where the rows are."""

from collections import Counter

from sqlglot import exp

from ..engines.base import Engine
from ..model.condition import Condition
from ..model.tree import Tree
from ..sql_builder import fill, relation
from .questions import Questions, asked_about, case
from .scoring import label_sql, spread, written


def count_predictions(engine: Engine, step: str, tree: Tree, rows: exp.Query) -> dict[tuple[str, str], int]:
    """Rows by actual and predicted label. `rows` has the features and the target, clean and by name."""
    questions = Questions(tree, engine.dialect)
    needed = [tree.target.name, *sorted(asked_about(tree))]
    source = exp.select(*(exp.column(name, quoted=True) for name in needed)).from_(relation(rows), copy=False)
    if tree.missing == "spread":
        source, predicted, _ = spread(questions, source, needed)
    else:
        predicted = label_sql(questions)
    judged = exp.Select(
        expressions=[
            exp.alias_(_actual_label(questions), "actual", copy=False),
            exp.alias_(predicted, "predicted", copy=False),
        ]
    ).from_(source.subquery("scored", copy=False), copy=False)

    counts: Counter[tuple[str, str]] = Counter()
    query = fill("score/count_predictions", judged=written(judged, engine.dialect))
    for actual, label, n in engine.rows(step, query):
        if actual is not None:
            counts[actual, tree.labels[label]] += n
    return dict(counts)


def _actual_label(questions: Questions) -> exp.Expr:
    """The target as text. A known label is spelled as the tree spells it, not as the engine would."""
    target, dialect = questions.tree.target.attribute, questions.dialect
    cell = exp.column(target.name, quoted=True)
    known = [
        (dialect.meets(target, cell, Condition(0, frozenset([code]))), dialect.text(label))
        for code, label in enumerate(() if target.storage in ("text", "other") else target.values, 1)
    ]
    return case(known, exp.cast(cell, exp.DType.TEXT))
