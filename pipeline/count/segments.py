"""Counting the rows of several segments side by side. Unlike the nodes of a level, they may overlap."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from sqlglot import exp

from ..base.sql_builder import fill, relation
from ..dialects.parts import case, whole
from .counter import LevelCounter
from .packing import Packing


@contextmanager
def count_segments(packing: Packing, tests: Sequence[exp.Expr], purpose: str) -> Iterator[LevelCounter]:
    """A counter with a root for each test, of the rows that pass it. The tests are over `Table.rows`."""
    engine, names = packing.table.engine, [f"in_{place}" for place in range(len(tests))]
    flags = [case([(test, whole(1))], whole(0)).as_(name) for name, test in zip(names, tests, strict=True)]
    members = exp.select("*").from_(relation(packing.encode([*packing.plain_columns(), *flags])), copy=False)
    members = members.where(exp.or_(*(exp.column(name).eq(1) for name in names)), copy=False)
    encoded = engine.keep(f"{purpose}filter rows", members)
    roots = engine.lookup({"node": np.arange(len(tests), dtype=np.int32)})
    own_flag = ((whole(place), exp.column(name)) for place, name in enumerate(names))
    rows = fill(
        "count/segment_roots",
        attributes=packing.attribute_columns(),
        amounts=packing.amounts().at_root(),
        encoded_rows=encoded,
        roots=roots,
        is_member=case(own_flag, of=exp.column("node", "roots")).eq(1),
    )
    with LevelCounter(packing, rows, len(tests), spread=False, purpose=purpose) as counter:
        yield counter
    engine.release(encoded)
    engine.release(roots)
