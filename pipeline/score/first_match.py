"""One CASE that gives a row the rank of the first segment that it lies in."""

from collections.abc import Sequence

from sqlglot import exp

from ..dialects.parts import case, whole
from ..model.condition import Condition, Path
from .questions import Questions, in_groups


def first_match(questions: Questions, paths: Sequence[Path]) -> exp.Expr:
    """`paths` are the findings' conditions, best first. The result is NULL for a row that meets none."""
    return case(
        (
            in_groups(lambda tests: exp.and_(*tests, copy=False), [_holds(questions, step) for step in path]),
            whole(rank),
        )
        for rank, path in enumerate(paths, 1)
    )


def _holds(questions: Questions, condition: Condition) -> exp.Expr:
    is_missing = questions.is_missing(condition.attribute)
    if not condition.has_values:
        return is_missing
    if condition.missing_weight:
        return exp.or_(is_missing, questions.meets(condition), copy=False)
    # A comparison with NULL is never true, but NaN may pass a lower bound.
    if questions.tree.attributes[condition.attribute].storage == "float":
        return exp.and_(exp.not_(is_missing, copy=False), questions.meets(condition), copy=False)
    return questions.meets(condition)
