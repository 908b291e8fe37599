"""Counting some bins of a level again, by value."""

import numpy as np
from sqlglot import exp

from ..base.sql_builder import fill
from ..learn.counts import Cells
from ..model.arrays import Flags
from .level import LevelRows
from .packing import Packing, fields_sql, number_column
from .results import with_bins_opened
from .statements import GroupBy


def counted_by_value(packing: Packing, level: LevelRows, cells: Cells, wanted: Flags) -> Cells:
    """The cells, with each wanted bin replaced by its values. The level's rows must hold those numbers."""
    attribute, node = cells.attribute_of[cells.candidate], cells.node_of[cells.candidate]
    opened, engine = np.unique(attribute[wanted]).tolist(), packing.table.engine
    lookups, parts, insides = [], [], []
    for own in opened:
        field, is_own = packing.bin_fields[own], wanted & (attribute == own)
        code = packing.bins[own].code_of(cells.high[is_own]) - field.first_code
        lookups.append(engine.lookup({"slot": level.siblings.sql_number[node[is_own]] * field.size + code}))
        rows = fill(
            "count/inside_bins",
            attribute=number_column(own),
            amounts=level.statements.amounts.columns,
            level_rows=level.rows,
            bins=lookups[-1],
            codes=exp.convert(field.size),
            code=fields_sql([field]),
        )
        parts.append(GroupBy(number_column(own), packing.target.rows(cells.sums[:, is_own]).sum(), rows))
    counted = level.statements.count_each(level.step("count inside bins"), level.whole, parts)
    for own, groups in zip(opened, counted, strict=True):
        inside = groups.numbers([own], level.siblings)
        first_candidate = int(np.argmax(cells.attribute_of == own)) - cells.first_node
        insides.append(inside._replace(candidate=inside.candidate + first_candidate))
    for lookup in lookups:
        engine.release(lookup)
    return with_bins_opened(cells, wanted, insides)
