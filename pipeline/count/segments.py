"""Counting the rows of several segments side by side. Unlike the nodes of a level, they may overlap."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from sqlglot import exp

from ..base.sql_builder import fill, relation
from ..dialects.parts import case, whole
from ..model.attribute import MISSING
from ..model.condition import Condition, Path
from ..model.predicates import double_sql
from .counter import LevelCounter
from .packing import Packing, number_column


@contextmanager
def count_segments(
    packing: Packing, encoded: exp.Expr, paths: Sequence[Path], outside: Sequence[Sequence[Path]], step: str
) -> Iterator[LevelCounter]:
    """A counter with a root for each path. It has the path's rows, less those of the paths in `outside`.

    The conditions are tested on the `encoded` rows, since encoding them again would take most of the time.
    """
    engine, names = packing.table.engine, [f"in_{place}" for place in range(len(paths))]
    flags = [
        case([*((_meets(packing, each), whole(0)) for each in others), (_meets(packing, path), whole(1))])
        for path, others in zip(paths, outside, strict=True)
    ]
    flagged = exp.select("label", *packing.attribute_columns(), *packing.amounts().columns)
    flagged = flagged.select(*map(exp.alias_, flags, names), copy=False).from_(relation(encoded), copy=False)
    members = exp.select("*").from_(relation(flagged), copy=False)
    members = members.where(exp.or_(*(exp.column(name).eq(1) for name in names)), copy=False)
    kept = engine.keep(f"{step}filter rows", members)
    roots = engine.lookup({"node": np.arange(len(paths), dtype=np.int32)})
    own_flag = ((whole(place), exp.column(name)) for place, name in enumerate(names))
    rows = fill(
        "count/segment_roots",
        attributes=packing.attribute_columns(),
        amounts=packing.amounts().at_root(),
        encoded_rows=kept,
        roots=roots,
        is_member=case(own_flag, of=exp.column("node", "roots")).eq(1),
    )
    with LevelCounter(packing, rows, len(paths), spread=False, purpose=step) as counter:
        yield counter
    engine.release(kept)
    engine.release(roots)


def _meets(packing: Packing, path: Path) -> exp.Expr:
    return exp.and_(*(_holds(packing, condition) for condition in path), copy=False) if path else exp.true()


def _holds(packing: Packing, condition: Condition) -> exp.Expr:
    """Whether an encoded row meets a condition. It may be NULL where the row does not."""
    if condition.attribute in packing.fields:
        codes = [MISSING] * bool(condition.missing_weight) + _codes(packing, condition)
        return packing.code_sql(condition.attribute).isin(*codes) if codes else exp.false()
    number = number_column(condition.attribute)
    known: list[exp.Expr] = [exp.not_(number.is_(exp.null())) if condition.has_values else exp.false()]
    known += [] if condition.above is None else [number > double_sql(condition.above)]
    known += [] if condition.up_to is None else [number <= double_sql(condition.up_to)]
    return exp.or_(number.is_(exp.null()), exp.and_(*known)) if condition.missing_weight else exp.and_(*known)


def _codes(packing: Packing, condition: Condition) -> list[int]:
    """The codes of the categories, or of the bands, that meet a condition."""
    if condition.codes is not None:
        return sorted(condition.codes)
    bands = packing.features[condition.attribute].attribute.bands
    first = 1 if condition.above is None else bands.index(condition.above) + 2
    last = len(bands) + 1 if condition.up_to is None else bands.index(condition.up_to) + 1
    return [*range(first, last + 1)]
