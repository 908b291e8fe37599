"""The step tables: each level's counts, entropies, weights and gains, gathered as the tree grows."""

from collections import Counter, defaultdict
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlglot import exp

from ..engines.duckdb import DuckDB
from ..learn.candidates import Candidates, Columns
from ..learn.methods.id3 import ChosenSplits, Id3
from ..load.table import Table
from ..model.arrays import Floats, Ints, ratio
from ..model.reasons import Barred
from ..model.target import Target
from ..model.tree import Tree
from ..model.words import threshold_text
from .insert import code_names, insert_columns, insert_from


class StepTables:
    """The step tables wait in memory, or in temporary tables, until `store` writes them to the run file."""

    def __init__(self, local: DuckDB, table: Table, target: Target) -> None:
        self._local, self._target = local, target
        self._attributes = [column.attribute for column in table.features]
        self._threshold_text = lru_cache(1 << 16)(
            lambda place, at: threshold_text(self._attributes[place], at)
        )
        self._position = np.flatnonzero([column.role == "feature" for column in table.columns])
        self._buffers: dict[str, list[dict[str, NDArray[Any]]]] = defaultdict(list)
        self._buffered_rows: Counter[str] = Counter()
        self._spilled: list[tuple[str, exp.Expr]] = []
        self._shown: Ints = np.zeros(0, int)
        self.root_gains: dict[str, float] = {}
        # For each level: the nodes that were searched, with each winner's fall in impurity and lead in score.
        self._searched: list[tuple[Ints, Floats, Floats]] = []
        # The attributes that tied at each node where some did.
        self.ties: dict[int, tuple[int, ...]] = {}
        self.overruled: dict[int, tuple[int, float]] = {}  # as in `ChosenSplits`

    def add(self, candidates: Candidates, choice: ChosenSplits, method: Id3) -> None:
        """Take the figures of the level's nodes that belong to the stored tree."""
        self._shown = shown = candidates.nodes.shown
        if not candidates.nodes.depth and len(shown):
            self.root_gains = {
                each.name: gain
                for each, gain in zip(self._attributes, candidates.gains.gain[0].tolist(), strict=True)
            }
        scores = np.sort(np.pad(choice.score[: len(shown)], [(0, 0), (1, 0)], constant_values=-np.inf))
        leads = np.subtract(
            scores[:, -1], scores[:, -2], out=np.full(len(shown), np.inf), where=scores[:, -2] > -np.inf
        )
        self._searched.append(
            (shown, candidates.of(choice.winner, method.fall(candidates))[: len(shown)], leads)
        )
        working = method.working(candidates)
        self._add_branches(candidates, working.of_branches)
        self._add_gains(candidates, choice, working.of_splits)
        for table, columns in candidates.listings():
            is_shown = columns["node"] < len(shown)
            self._buffer(table, **{name: column[is_shown] for name, column in columns.items()})
        self.overruled |= {
            int(shown[node]): best for node, best in choice.overruled.items() if node < len(shown)
        }
        for node in np.flatnonzero(choice.tied[: len(shown)].any(axis=1)).tolist():
            self.ties[int(shown[node])] = tuple(choice.tied[node].nonzero()[0].tolist())

    @property
    def least_lead(self) -> float:
        """The smallest margin in score by which an attribute beat the next best, at any node."""
        return min((leads.min(initial=np.inf) for _nodes, _falls, leads in self._searched), default=np.inf)

    def importances(self, tree: Tree) -> Floats:
        """Each attribute's share of rows × fall in impurity over the kept splits, as in `importance`."""
        won = np.zeros(len(self._attributes))
        for nodes, falls, _leads in self._searched:
            kept = nodes[is_kept := tree.is_split[nodes]]
            np.add.at(won, tree.attribute[kept], tree.n[kept] * falls[is_kept])
        return ratio(won, won.sum())

    def _add_branches(self, candidates: Candidates, working: Columns) -> None:
        is_shown, gains = candidates.branches.node < len(self._shown), candidates.gains
        node, attribute, code, sums = candidates.branches.where(is_shown)
        target, code = self._target, code.astype(np.int32)
        figures = {name: figure[is_shown] for name, figure in working.items()}
        figures |= target.group_figures(sums, candidates.nodes.root_sums[:, :1])
        if target.impurity_name:
            figures[target.impurity_name] = gains.impurity.of_branch[is_shown]
            figures |= (
                {"gini": gains.gini.of_branch[is_shown]}
                if target.has_classes
                else {"mean": candidates.means[is_shown]}
            )
        if gains.error:
            figures["error"] = gains.error.of_branch[is_shown]
        if target.is_weighted:
            figures["rows"] = target.rows(sums)
        weight, term = gains.weight[is_shown], gains.split_info_term[is_shown]
        self._buffer(
            "stored_branches",
            node,
            attribute,
            code=code,
            n=target.weight(sums),
            weight=weight,
            split_info=term,
            **figures,
        )
        if target.has_classes:
            label, branch = np.nonzero(target.counts(sums))
            codes: dict[str, NDArray[Any]] = {"code": code[branch], "label_code": label.astype(np.int32) + 1}
            self._buffer(
                "stored_label_counts", node[branch], attribute[branch], **codes, n=sums[label, branch]
            )

    def _add_gains(self, candidates: Candidates, choice: ChosenSplits, working: Columns) -> None:
        is_candidate = np.zeros_like(choice.tied)
        is_candidate[candidates.branches.node, candidates.branches.attribute] = True
        at = node, attribute = np.nonzero(is_candidate[: len(self._shown)])
        gains, threshold, blank = candidates.gains, candidates.threshold[at], np.full(len(node), np.nan)
        text = np.full(len(node), None, dtype=object)
        numeric = np.flatnonzero(~np.isnan(threshold))
        pairs = zip(attribute[numeric].tolist(), threshold[numeric].tolist(), strict=True)
        text[numeric] = [self._threshold_text(position, number) for position, number in pairs]
        cost, figures = choice.threshold_cost, {name: figure[at] for name, figure in working.items()}
        if impurity := self._target.impurity_name:
            figures |= {
                f"known_{impurity}": gains.impurity.before[at],
                f"conditional_{impurity}": gains.impurity.after[at],
            }
        if self._target.has_classes:
            figures |= {
                "known_gini": gains.gini.before[at],
                "gini": gains.gini.after[at],
                "gini_fall": gains.gini.fall[at],
            }
            figures["gain_ratio"] = gains.score("gain-ratio", 0 if cost is None else np.nan_to_num(cost))[at]
        if error := gains.error:
            figures |= {
                "known_error": error.before[at],
                "error": error.after[at],
                "error_fall": error.fall[at],
            }
        self._buffer(
            "stored_gains",
            node,
            attribute,
            threshold=threshold,
            threshold_text=text,
            threshold_is_best=candidates.is_best[at],
            threshold_cost=blank if cost is None else cost[at],
            known_share=gains.known_share[at],
            gain=gains.gain[at],
            split_info=gains.split_info[at],
            kind=candidates.kind[at],
            missing_side=candidates.missing_side[at].astype(np.int8),
            cost=choice.cost[at],
            **figures,
            average_gain=blank if choice.average_gain is None else choice.average_gain[node],
            score=np.where(choice.barred[at], np.nan, choice.score[at]),
            barred=code_names(Barred, choice.barred[at]),
            chosen=choice.winner[node] == attribute,
            tied=choice.tied[at],
        )

    def _buffer(self, table: str, node: Ints, attribute: Ints, **figures: NDArray[Any]) -> None:
        keys = {
            "node": self._shown[node].astype(np.int32),
            "position": self._position[attribute].astype(np.int32),
        }
        self._buffers[table].append(keys | figures)
        self._buffered_rows[table] += len(node)
        if self._buffered_rows[table] > self._local.tuning.most_step_rows_in_memory:
            self._spill(table)

    def _joined(self, table: str) -> dict[str, NDArray[Any]]:
        batches = self._buffers[table]
        return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}

    def _spill(self, table: str) -> None:
        """Move a long buffer into a temporary table, which DuckDB can hold on disk."""
        rows = self._local.view(self._joined(table))
        self._spilled.append((table, self._local.keep(f"hold {table}", exp.select("*").from_(rows))))
        self._local.release(rows)
        del self._buffers[table], self._buffered_rows[table]

    def store(self) -> None:
        for table, rows in self._spilled:
            insert_from(self._local, table, rows)
        for table in self._buffers:
            insert_columns(self._local, table, **self._joined(table))
