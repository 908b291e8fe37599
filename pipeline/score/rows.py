"""A source's rows, read as the training rows were and scored in DuckDB."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Self

import numpy as np
from sqlglot import exp

from ..base.errors import GaintreeError
from ..base.messages import Message, _
from ..base.scratch import scratch_folder
from ..base.sql_builder import call, fill, relation, written
from ..base.text import printable
from ..dialects.parts import named
from ..engines.base import Arrays
from ..engines.duckdb import DuckDB
from ..load import load_like
from ..load.fields import is_known
from ..load.like.group import with_group
from ..load.table import StoredColumn
from ..model.arrays import Floats
from ..model.predicates import value_sql
from ..model.segment import Segment
from ..model.tree import Tree
from ..options import Options, Source
from ..store.run_file import RunFile
from .findings import ranks_at_nodes
from .first_match import first_match
from .questions import Questions, asked_about
from .scoring import (
    answer_names,
    label_literals,
    node_probability,
    segment_names,
    spread,
    working_stem,
)
from .walk import Lists, with_node

_MOST_CELLS_TO_BUFFER = 25_000_000


@contextmanager
def scratch_engine(options: Options) -> Iterator[DuckDB]:
    with scratch_folder() as folder:
        local = DuckDB(folder, options)
        with closing(local):
            yield local


def columns_of(run: RunFile) -> list[StoredColumn]:
    """How to read other rows for a run. If it is one group of a batch, the dividing column says which."""
    columns, by = list(run.columns), run.dividing_column
    if by is not None:
        cell = exp.cast(exp.column(by, quoted=True), "text")
        query = exp.select(cell, "count(*)").from_("data").where(is_known(cell)).group_by("1")
        cells = dict(run.connection.execute(query.sql("duckdb")).fetchall())
        place = [each.attribute.name for each in columns].index(by)
        columns[place] = with_group(columns[place], cells, run.record.asked.keep_case)
    return columns


def blank_shares(run: RunFile) -> dict[str, float]:
    """The share of each feature's cells that were missing in training."""
    found = run.records("select attribute, missing from attributes where role = 'feature'")
    return {row["attribute"]: row["missing"] / run.record.outcome.rows for row in found}


def needed_columns(asked: Collection[str], columns: Sequence[StoredColumn]) -> list[StoredColumn]:
    """A feature that is not asked about may be absent, but keeps its place in a file with no header."""
    return [
        each._replace(role="unasked") if each.role == "feature" and each.attribute.name not in asked else each
        for each in columns
    ]


class ScoredRows:
    """Expressions for a source's own cells and for the tree's answers, and the query that selects them."""

    def __init__(
        self,
        tree: Tree,
        columns: Sequence[StoredColumn],
        source: Source,
        options: Options,
        local: DuckDB,
        training_facts: Mapping[str, str] | None = None,
        blank_shares: Mapping[str, float] | None = None,
        findings: Sequence[Segment] = (),
    ) -> None:
        self.tree, self.local, self._blank_shares, self._findings = tree, local, blank_shares or {}, findings
        self._segments = segment_names(tree, (training_facts or {}).get("lang", "en"))
        asked = asked_about(tree, findings)
        columns = needed_columns(asked, columns)
        self.table = load_like(
            source, columns, options, local, need_target=False, training_facts=training_facts
        )

        # A column's clean cells go by its name, so the cells as they came travel under working names.
        stem = working_stem(asked)
        kept = {}
        for place, column in enumerate(self.table.originals):
            kept[f"{stem}cell{place}"] = column.original
            if column.spelling:
                kept[f"{stem}text{place}"] = column.spelling
        self._stem = stem
        self._renamed: dict[str, str] = {}
        clean = {column.name: column.value for column in self.table.features}
        cells = [named(cell.copy(), name) for name, cell in (kept | clean).items()]
        rows = exp.Select(expressions=cells).from_(relation(self.table.rows), copy=False)

        self.questions = questions = Questions(tree, local.dialect)
        # To keep the rows in order, several threads buffer up to a quarter of the machine's memory.
        size = self.table.row_count * len(self.table.originals)
        self._is_serial = options.threads == 1 or (options.threads is None and size > _MOST_CELLS_TO_BUFFER)
        self._lists = Lists(f"{stem}answer_", may_join=self._is_serial)
        rows, self.node = with_node(questions, local, rows, stem, may_join=self._is_serial)
        if tree.missing == "spread":
            scored = spread(questions, rows, asked)
            rows, self.label, self._blended = scored.rows, scored.label, scored
        else:
            type_name = "bigint" if tree.target.has_classes else "double"
            self.label = self._lists.look_up(self.node + 1, tree.prediction[self._nodes].tolist(), type_name)
        self._rows = written(rows, local.dialect)

    @classmethod
    def of_run(cls, run: RunFile, source: Source, options: Options, local: DuckDB) -> Self:
        findings = [each.where for each in run.findings]
        return cls(run.tree, columns_of(run), source, options, local, run.facts, blank_shares(run), findings)

    @property
    def _nodes(self) -> range:
        """The node numbers up to the last one that a row can reach."""
        return range(int(self.tree.is_leaf.nonzero()[0][-1]) + 1)

    def _answers(self, prefix: str, *, as_text: bool = False) -> list[exp.Expr]:
        """`as_text` spells a class as the run does, even if it is a number."""
        tree, answers = self.tree, {"prediction": self.label.copy(), "node": self.node.copy()}
        if tree.target.has_classes:
            labels = map(exp.Literal.string, tree.labels) if as_text else label_literals(self.questions)
            answers["prediction"] = call("list_extract", exp.Array(expressions=list(labels)), self.label + 1)
            answers["probability"] = self._probability()
            answers["positive_probability"] = self._positive_probability()
        if self._segments:
            words = [exp.Literal.string(self._segments.get(node, "")) for node in self._nodes]
            answers["segment"] = call("list_extract", exp.Array(expressions=words), self.node + 1)
        answers["finding"] = self._finding()
        names = answer_names(tree, (column.name for column in self.table.originals), prefix)
        wanted = answer_names(tree, (), prefix)
        self._renamed = {wanted[answer]: name for answer, name in names.items() if name != wanted[answer]}
        return [named(answers[answer], name) for answer, name in names.items()]

    def _finding(self) -> exp.Expr:
        if any(each.tree is not self.tree for each in self._findings):
            return exp.cast(first_match(self.questions, [each.path for each in self._findings]), "bigint")
        ranks = ranks_at_nodes(self.tree, [each.end for each in self._findings])
        return exp.Nullif(
            this=self._lists.look_up(self.node + 1, ranks[self._nodes].tolist()), expression=exp.convert(0)
        )

    def _probability(self) -> exp.Expr:
        if self.tree.missing == "spread":
            return self._blended.probability
        return self._lists.look_up(
            self.node + 1, (node_probability(self.tree, node) for node in self._nodes), "double"
        )

    def _positive_probability(self) -> exp.Expr:
        tree, positive = self.tree, self.tree.target.rate_index
        if tree.missing == "spread":
            return self._blended.probabilities[positive].copy()
        return self._lists.look_up(
            self.node + 1, (float(tree.distribution(node)[positive]) for node in self._nodes), "double"
        )

    def answers(self, prefix: str, *, as_text: bool = False) -> Arrays:
        """The added columns alone. `finding` is masked where a row is in none."""
        if self._segments:
            return self.arrays(self._answers(prefix))
        *others, finding = self._answers(prefix, as_text=as_text)
        arrays = self.arrays([*others, named(call("coalesce", finding.this, exp.convert(0)), finding.alias)])
        return {**arrays, finding.alias: np.ma.masked_equal(arrays[finding.alias], 0)}

    def with_answers(self, prefix: str, *, as_text: bool = False) -> exp.Select:
        cells = [
            named(
                exp.column(f"{self._stem}{'text' if as_text and each.spelling else 'cell'}{place}"), each.name
            )
            for place, each in enumerate(self.table.originals)
        ]
        return self.select([*cells, *self._answers(prefix, as_text=as_text)])

    def distributions(self) -> Floats:
        """Each row's probability of each label."""
        if self.tree.missing == "spread":
            shares = self.arrays([named(share.copy(), share.name) for share in self._blended.probabilities])
            return np.column_stack(list(shares.values()))
        [nodes] = self.arrays([self.node.copy()]).values()
        reached, places = np.unique(nodes, return_inverse=True)
        return np.array([self.tree.distribution(node) for node in reached])[places]

    def arrays(self, columns: Sequence[exp.Expr]) -> Arrays:
        arrays = self.local.arrays("predict", self.select(columns))
        self.check_row_count(len(next(iter(arrays.values()))))
        return arrays

    def select(self, columns: Sequence[exp.Expr]) -> exp.Select:
        if self._is_serial:
            self.local.use_one_thread()
        return self._lists.beside(exp.Select(expressions=list(columns)).from_(self._rows.copy(), copy=False))

    def check_row_count(self, answered: int) -> None:
        if answered != self.table.row_count:
            raise GaintreeError(
                _(
                    "A self-check failed: {read:,} rows were read and {answered:,} were "
                    "predicted, so the result is not kept. If the source was changing, try again.",
                    read=self.table.row_count,
                    answered=answered,
                )
            )

    def notices(self) -> tuple[Message, ...]:
        """What reading had to say, and the cells that the tree has no branch for."""
        renamed = (
            _(
                "The table has its own column {name!q}, so the tree's is named {other!q}.",
                name=name,
                other=other,
            )
            for name, other in self._renamed.items()
        )
        return (*self.table.notices, *renamed, *self._blank_notices(), *self._unseen_notices())

    def _blank_notices(self) -> Iterator[Message]:
        """Notices of blank cells. If training had some too, the tree has learned what to do with them."""
        if not self.table.features:
            return
        counts = [call("count", column.value.copy()) for column in self.table.features]
        [filled] = self.local.rows("predict", exp.select(*counts).from_(relation(self.table.rows)))
        had_gaps = {attribute.name for attribute in self.tree.attributes if attribute.has_missing}
        rows = self.table.row_count
        for column, known in zip(self.table.features, filled, strict=True):
            name, then = printable(column.name), self._blank_shares.get(column.name, 0.0)
            if column.name not in had_gaps and known < rows:
                yield _(
                    "{name}, which the tree asks about, has no value in {n:,} of the rows. "
                    "They are predicted without it.",
                    name=name,
                    n=rows - known,
                )
            elif known < rows * (1 - then) / 2:
                yield _(
                    "{name}, which the tree asks about, has no value in {n:,} of the rows. "
                    "That is a far larger share than in training.",
                    name=name,
                    n=rows - known,
                )

    def _unseen_notices(self) -> Iterator[Message]:
        attributes = {attribute.name: attribute for attribute in self.tree.attributes}
        for column in self.table.features:
            attribute = attributes[column.name]
            if attribute.is_categorical:
                known = [value_sql(attribute, value) for value in attribute.values]
                query = fill("score/count_unseen", rows=self.table.rows, cell=column.value, known=known)
                [(n, example)] = self.local.rows("predict", query)
                if n:
                    yield _(
                        "{name} has a value that training never saw, such as {example!q}, in {n:,} of the "
                        "rows. A row stops at the node that asks for such a value, and takes that node's "
                        "prediction.",
                        name=printable(column.name),
                        n=int(n),
                        example=example,
                    )
