"""A tree's questions as SQL, and long sums and conjunctions of them."""

from collections.abc import Callable, Iterable, Sequence

from sqlglot import exp

from ..dialects import DIALECTS
from ..model.condition import Condition
from ..model.segment import Segment
from ..model.tree import Tree

_LONGEST_CHAIN = 50


class Questions:
    """The tree's tests as SQL, over cells already typed and cleaned. Each call builds a new expression."""

    def __init__(self, tree: Tree, dialect: str, cells: Sequence[exp.Expr] = ()) -> None:
        """`cells` are the attributes' own, if they are not columns of the attributes' names."""
        self.tree = tree
        self.dialect = DIALECTS[dialect]
        self.cells = cells or [exp.column(attribute.name, quoted=True) for attribute in tree.attributes]

    def is_missing(self, position: int) -> exp.Expr:
        return self.dialect.is_missing(
            self.cells[position], self.tree.attributes[position].storage == "float"
        )

    def meets(self, condition: Condition) -> exp.Expr:
        attribute, cell = self.tree.attributes[condition.attribute], self.cells[condition.attribute]
        return self.dialect.meets(attribute, cell, condition)


def asked_about(tree: Tree, segments: Iterable[Segment] = ()) -> set[str]:
    """The names of the attributes that the pruned tree needs, and those that the segments name."""
    positions = set(tree.attribute[tree.is_split].tolist())
    positions.update(step.attribute for segment in segments for step in segment.path)
    return {tree.attributes[position].name for position in positions}


def in_groups(combine: Callable[[list[exp.Expr]], exp.Expr], terms: list[exp.Expr]) -> exp.Expr:
    """Combine any number of terms in short groups, since engines limit nesting and argument lists."""
    while len(terms) > 1:
        groups = [terms[start : start + _LONGEST_CHAIN] for start in range(0, len(terms), _LONGEST_CHAIN)]
        terms = [combine(group) if len(group) > 1 else group[0] for group in groups]
    return terms[0]


def chain(operator: type[exp.Binary], terms: list[exp.Expr]) -> exp.Expr:
    """`(a + b + c)`. The terms must bind at least as tightly as the operator."""

    def join(group: list[exp.Expr]) -> exp.Expr:
        result = group[0]
        for term in group[1:]:
            result = operator(this=result, expression=term)
        return exp.Paren(this=result)

    return in_groups(join, terms)
