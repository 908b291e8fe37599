"""`ask`: one case's way down the tree. It is read and scored as `predict` does any row."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.messages import Message, _, at_most
from ..base.names import match_column
from ..load.cells.matching import as_in_a_text_file
from ..load.derive.derivation import Derivation
from ..load.table import StoredColumn
from ..options import Options
from ..report.blocks import BLANK_LINE, Block, Document, Paragraph, Text, as_lines
from ..report.kinds import view_of
from ..report.lines import BOLD, Line, as_text
from ..report.outline import Entry, node_table
from ..report.wording import percent
from ..score.rows import ScoredRows, scratch_engine
from ..score.scoring import answer_names, working_stem
from ..store.run_file import RunFile


@dataclass(frozen=True)
class Answer:
    prediction: Any
    probability: float | None
    path: list[int]  # the nodes, from the root
    lines: list[Line]

    def __str__(self) -> str:
        return as_text(self.lines)


def ask(run: RunFile, cells: Iterable[tuple[str, object]]) -> Answer:
    """A column that is not given counts as missing."""
    tree, lang, case = run.tree, run.lang, _case(run, cells)
    names = [column.attribute.name for column in run.columns]
    row = {each.attribute.name: np.array([_cell(case, each)], dtype=object) for each in run.columns}
    columns = [_as_given(column) if column.attribute.name in case else column for column in run.columns]
    with scratch_engine(options := Options(lang=lang)) as local:
        scored = ScoredRows(tree, columns, row, options, local, run.facts)
        answers = scored.answers(stem := working_stem(names), as_text=True)
        notices = scored.table.notices
    found = {name.removeprefix(stem): column.tolist()[0] for name, column in answers.items()}
    # A comparison calls its prediction an effect or a difference.
    prediction = found[answer_names(tree, (), "")["prediction"]]
    probability, path = found.get("probability"), [found["node"]]
    while path[0]:
        path.insert(0, int(tree.parent[path[0]]))
    entries = [
        Entry.of(tree, node, "   " * (depth - 1) + "└─ " if node else "") for depth, node in enumerate(path)
    ]
    view = view_of(tree)
    shown = view.answer_text(path[-1], prediction)
    result = _("Answer: {target} = {prediction}", target=view.answer_name, prediction=shown)
    if probability is not None:
        result = _(
            "{what} ({detail})", what=result, detail=_("probability {share}", share=percent(probability))
        )
    blocks: list[Block] = [
        node_table(run, entries)._replace(indent=0),
        BLANK_LINE,
        *(Paragraph(each, indent=0) for each in (*notices, *_remarks(run, path, case), *view.answer_notes())),
        Paragraph(Text(result, BOLD), indent=0),
    ]
    return Answer(prediction, probability, path, list(as_lines(Document(blocks, lang))))


def _cell(case: dict[str, str], column: StoredColumn) -> str:
    """A category that a person typed is matched as a text file's would be, with full-width letters folded."""
    name = column.attribute.name
    if name in case and column.attribute.is_categorical and column.reading.written:
        return as_in_a_text_file(case[name], column)
    return case.get(name, "")


def _as_given(column: StoredColumn) -> StoredColumn:
    """A derived column that is given is not computed. A time of day is computed from itself."""
    if column.attribute.seconds_as == "clock":
        return column
    return column._replace(reading=replace(column.reading, derived=None))


def _case(run: RunFile, cells: Iterable[tuple[str, object]]) -> dict[str, str]:
    case: dict[str, str] = {}
    for given, cell in cells:
        name = match_column(given, [column.attribute.name for column in run.columns])
        if name in case:
            raise InputError(_("{name!q} is given twice.", name=name))
        case[name] = "" if cell is None else str(cell)
    return case


def _remarks(run: RunFile, path: list[int], case: dict[str, str]) -> Iterator[Message]:
    """Remarks on the questions that the case could not answer, and on where the prediction comes from."""
    tree, end = run.tree, path[-1]
    readings = {column.attribute.name: column.reading for column in run.columns}
    for node in filter(lambda node: tree.is_split[node], path):
        attribute = tree.split_attribute(node)
        derivation = Derivation.of(readings[attribute.name])
        if derivation and attribute.name not in case and all(map(case.get, derivation.inputs)):
            continue
        if not case.get(attribute.name):
            yield _("Node {node} asks about {name!q}, which was not given.", node=node, name=attribute.name)
        elif node == end and attribute.is_categorical:
            yield _(
                "Node {node} has no branch for {value!q}. The values of {name!q} are {values!q}.",
                node=node,
                value=case[attribute.name],
                name=attribute.name,
                values=at_most(attribute.values),
            )
    if not tree.n[end]:
        yield _("No training row came this way, so the answer is that of the node above.")
    elif tree.is_split[end] and tree.missing == "spread":
        yield _("The case is shared out among that node's branches, and the answer blends theirs.")
    elif tree.is_split[end]:
        yield _("The case stops there, and takes that node's answer.")
