"""The SQL that scores rows. Judging, `predict`, `export` and the scikit-learn estimator all stand on it."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from sqlglot import exp

from ..base.errors import InputError
from ..base.messages import Language, _
from ..base.text import unused_name
from ..dialects.parts import Step, add_columns, case, whole
from ..model.classes import Classes
from ..model.comparison import Comparison
from ..model.predicates import value_sql
from ..model.tree import Tree
from ..model.words import join_words, segment_words
from .blend import blend
from .questions import Questions, in_groups
from .route import route

_TIE = 1e-9


def answer_names(tree: Tree, columns: Iterable[str], prefix: str) -> dict[str, str]:
    """The columns that scoring adds, each with its prefixed name.

    A clash with `prediction`, `probability` or `node`, in any case, is an error. Other clashes get a suffix,
    as do all those of a comparison, since many tables have a `segment` of their own.
    """
    taken = {name.lower(): name for name in columns}
    if isinstance(tree.target, Comparison):
        own = {"segment": "segment", "prediction": tree.target.answer_name, "node": "node"}
        return {answer: unused_name(prefix + name, taken) for answer, name in own.items()}
    answers = ["prediction", *["probability"] * tree.target.has_classes, "node"]

    def clashes(prefix: str) -> list[str]:
        return [taken[name] for answer in answers if (name := prefix.lower() + answer) in taken]

    if clashes(prefix):
        free = next(free for n in count(1) if not clashes(free := f"tree{n if n > 1 else ''}_"))
        raise InputError(
            _(
                "The table already has a column named {name!q}. "
                "Add --prefix {prefix} to name the new columns {prefix}prediction and so on.",
                name=clashes(prefix)[0],
                prefix=free,
            )
        )
    more = [*["positive_probability"] * tree.target.has_classes, "finding"]
    return {answer: unused_name(prefix + answer, taken) for answer in (*answers, *more)}


def segment_names(tree: Tree, lang: Language) -> dict[int, str]:
    """A comparison's nodes in words, as `comparison.segment` has them. Any other tree has none."""
    return {
        node: join_words(
            (segment_words(tree.attributes[step.attribute], step, lang) for step in tree.path(node)), lang
        )
        for node in (tree.walk() if isinstance(tree.target, Comparison) else ())
    }


class Scored(NamedTuple):
    """Rows with working columns added, and expressions over them."""

    rows: exp.Select
    label: exp.Expr  # the predicted class, as a position in the tree's labels, or else the mean
    probabilities: list[exp.Expr]  # of each label

    @property
    def probability(self) -> exp.Expr:
        return pick(self.label, self.probabilities)


def label_literals(questions: Questions) -> list[exp.Expr]:
    """The labels. Numbers and booleans keep their type, so that a prediction compares with the target."""
    target = questions.tree.target.attribute
    if target.storage in ("boolean", "number", "float"):
        return [value_sql(target, label) for label in target.values]
    return [questions.dialect.text(label) for label in target.values]


def node_probability(tree: Tree, node: int) -> float:
    return float(tree.distribution(node)[tree.prediction[node]])


def node_sql(questions: Questions) -> exp.Expr:
    """The node where a row ends, or first divides."""
    return route(questions, whole)


def spread(questions: Questions, rows: exp.Expr, taken: Iterable[str] = ()) -> Scored:
    """Score under `spread`. The working columns get names that are not `taken`."""
    steps, label, probabilities = spread_steps(questions, working_stem(taken))
    for step in steps:
        rows = questions.dialect.computed_once(add_columns(rows, step))
    assert isinstance(rows, exp.Select)
    return Scored(rows, label, probabilities)


def spread_steps(questions: Questions, stem: str) -> tuple[list[Step], exp.Expr, list[exp.Expr]]:
    """The steps of `spread`, and their columns of the predicted class and of each label's probability."""
    tree = questions.tree
    own, best, label = (exp.column(f"{stem}{word}", quoted=True) for word in ("own", "best", "label"))
    shares = [f"{stem}p{position}" for position in range(tree.totals.shape[1])]
    probabilities: list[exp.Expr] = [exp.column(name, quoted=True) for name in shares]
    if not isinstance(tree.target, Classes):
        return [dict(zip(shares, blend(questions), strict=True))], probabilities[0], probabilities

    # The class of the row's node, counted from 1, and negative if the row divides there.
    own_class = route(
        questions,
        lambda node: whole(1 + int(tree.prediction[node])),
        lambda node: whole(-1 - int(tree.prediction[node])),
    )
    stakes = probabilities
    if costs := tree.target.costs:
        stakes = [share * questions.dialect.double(cost) for share, cost in zip(stakes, costs, strict=True)]
    least_tied = best - questions.dialect.double(_TIE)
    favourite = -own - 1
    whens = [(own > 0, own - 1), (pick(favourite, stakes) >= least_tied, favourite)]
    tied = [(stake >= least_tied, whole(position)) for position, stake in enumerate(stakes)]
    steps = [
        {own.name: own_class, **dict(zip(shares, blend(questions), strict=True))},
        {best.name: in_groups(_greatest, [stake.copy() for stake in stakes])},
        {label.name: case([*whens, *tied])},
    ]
    return steps, label, probabilities


def working_stem(taken: Iterable[str]) -> str:
    """A prefix with which none of these column names starts."""
    stem, names = "gaintree_", [name.lower() for name in taken]
    while any(name.startswith(stem) for name in names):
        stem += "x"
    return stem


def pick(position: exp.Expr, choices: Sequence[exp.Expr]) -> exp.Expr:
    return case(((whole(place), choice.copy()) for place, choice in enumerate(choices)), of=position.copy())


def _greatest(terms: list[exp.Expr]) -> exp.Expr:
    return exp.Greatest(this=terms[0], expressions=terms[1:], ignore_nulls=True)
