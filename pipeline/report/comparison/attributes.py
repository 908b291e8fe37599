"""Each attribute's largest contributions to a change, whether or not the tree splits on it."""

from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from ...base.messages import Message, _
from ...base.sql_builder import read_sql
from ...store.run_file import RunFile
from ..axis import Scale
from ..blocks import Column
from ..kinds.comparisons import ComparisonView
from .chart import Mark, step
from .segments import Figures, shares


class OfAttribute(NamedTuple):
    name: str
    marks: list[Mark]  # one for each value, the largest contribution first
    columns: list[Column]
    more: int  # the values that are not listed


class ByAttribute(NamedTuple):
    attributes: list[OfAttribute]
    scale: Scale
    title: Message = _("Each attribute's largest contributions")
    guide: tuple[Message, ...] = (
        _("Each attribute divides up the same change, so don't add figures of different attributes."),
        _("The most telling attribute comes first. A value may contribute much only because it is common."),
    )


def by_attribute(
    run: RunFile, view: ComparisonView, whole: Figures, most_attributes: int, most_values: int
) -> ByAttribute | None:
    found = []
    records = run.records(read_sql("report/contributions"), [most_attributes, most_values])
    for name, group in groupby(records, itemgetter("attribute")):
        rows = [*group]
        marks = [
            step(view, _("(missing)") if row["value"] is None else row["value"], Figures.of(row), 0)
            for row in rows
        ]
        figures = [each.figures for each in marks]
        columns = [
            Column(view.sides[0], [view.value_text(each.value_a) for each in figures]),
            Column(view.sides[1], [view.value_text(each.value_b) for each in figures]),
        ]
        if not view.is_total:
            columns.append(Column(_("share of rows"), [" → ".join(shares(each, whole)) for each in figures]))
        found.append(OfAttribute(name, marks, columns, rows[0]["values"] - len(rows)))
    scale = Scale.of_bars(mark.end for each in found for mark in each.marks)
    return ByAttribute(found, scale) if found else None
