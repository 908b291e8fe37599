"""The step tables: each level's counts, entropies, weights and gains, written as the tree grows."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..conditions import threshold_text
from ..engines.duckdb import DuckDB
from ..learn.gains import gain_ratio
from ..learn.search import Search
from ..load.table import Table
from ..tree import Ints
from .insert import insert_columns

_ROWS_TO_BUFFER = 500_000


class StepWriter:
    def __init__(self, local: DuckDB, table: Table) -> None:
        self._local = local
        self._attributes = [column.attribute for column in table.features]
        self._position = np.flatnonzero([column.role == "feature" for column in table.columns]).astype(
            np.int32
        )
        self._buffers: dict[str, list[list[NDArray[Any]]]] = defaultdict(list)
        # The attributes that tied at each node where some did.
        self.ties: dict[int, tuple[int, ...]] = {}

    def add(self, search: Search, node_numbers: Ints) -> None:
        """Take the figures of the search's shown nodes, which have these numbers in the tree."""
        self._add_branches(search, node_numbers.astype(np.int32))
        self._add_gains(search, node_numbers.astype(np.int32))
        for attribute, nodes, *figures in search.listings:
            position = np.full(len(nodes), self._position[attribute])
            self._buffer("stored_thresholds", node_numbers[nodes], position, *figures)
        for node in np.flatnonzero(search.tied[: len(node_numbers)].any(axis=1)).tolist():
            self.ties[int(node_numbers[node])] = tuple(search.tied[node].nonzero()[0].tolist())

    def _add_branches(self, search: Search, node_numbers: NDArray[np.int32]) -> None:
        is_shown = search.branches.node < len(node_numbers)
        branches, gains = search.branches.where(is_shown), search.gains
        keys = node_numbers[branches.node], self._position[branches.attribute], branches.code.astype(np.int32)
        figures = gains.entropy[is_shown], gains.weight[is_shown], gains.branch_gini[is_shown]
        self._buffer("stored_branches", *keys, branches.counts.sum(axis=0), *figures)
        label, branch = np.nonzero(branches.counts)
        self._buffer(
            "stored_label_counts",
            *(key[branch] for key in keys),
            label.astype(np.int32) + 1,
            branches.counts[label, branch],
        )

    def _add_gains(self, search: Search, node_numbers: NDArray[np.int32]) -> None:
        is_candidate = np.zeros_like(search.eligible)
        is_candidate[search.branches.node, search.branches.attribute] = True
        at = node, attribute = np.nonzero(is_candidate[: len(node_numbers)])
        gains, threshold, cost = search.gains, search.threshold[at], search.threshold_cost[at]
        text = np.full(len(node), None, dtype=object)
        numeric = np.flatnonzero(~np.isnan(threshold))
        pairs = zip(attribute[numeric].tolist(), threshold[numeric].tolist(), strict=True)
        text[numeric] = [threshold_text(self._attributes[position], number) for position, number in pairs]
        self._buffer(
            "stored_gains",
            node_numbers[node],
            self._position[attribute],
            threshold,
            gains.conditional_entropy[at],
            gains.gain[at],
            gains.split_info[at],
            gain_ratio(gains.gain[at] - np.nan_to_num(cost), gains.split_info[at]),
            gains.gini[at],
            search.chosen[node] == attribute,
            search.tied[at],
            search.eligible[at],
            gains.known_share[at],
            gains.known_entropy[at],
            gains.known_gini[at],
            cost,
            search.threshold_is_best[at],
            text,
        )

    def _buffer(self, table: str, *columns: NDArray[Any]) -> None:
        self._buffers[table].append(list(columns))
        if sum(len(batch[0]) for batch in self._buffers[table]) > _ROWS_TO_BUFFER:
            self._write(table)

    def _write(self, table: str) -> None:
        batches = self._buffers.pop(table)
        insert_columns(self._local, table, [np.concatenate(column) for column in zip(*batches, strict=True)])

    def finish(self) -> None:
        for table in list(self._buffers):
            self._write(table)
