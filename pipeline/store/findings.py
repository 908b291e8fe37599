"""The findings in the run file, with the splits of each segment that is not a node of the run's tree."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..model.segment import Segment
from ..model.split import Split
from ..model.tree import Tree


def segment_rows(segment: Segment, rank: int, *, is_low: bool) -> Iterator[dict[str, Any]]:
    """The rows of `stored_segments` for a segment that has a tree of its own."""
    tree = segment.tree
    for node, split in enumerate(tree.splits):
        yield {
            "is_low": is_low,
            "rank": rank,
            "node": node,
            "parent": tree.parent[node],
            "depth": tree.depth[node],
            "is_end": node == segment.end,
            "feature": split and split.attribute,
            "thresholds": None
            if split is None or split.thresholds is None
            else [*map(float, split.thresholds)],
            "branches": split and split.branches.tolist(),
            "sums": tree.sums[:, node].tolist(),
        }


def read_segment(run_tree: Tree, rows: Sequence[Mapping[str, Any]]) -> Segment:
    """The segment that `segment_rows` wrote. The rows are in the order of their nodes."""

    def column(name: str) -> Any:
        return np.array([row[name] for row in rows])

    def split(row: Mapping[str, Any]) -> Split:
        at = row["thresholds"]
        return Split(row["feature"], None if at is None else tuple(at), np.array(row["branches"], np.int16))

    splits = [None if row["feature"] is None else split(row) for row in rows]
    end = int(column("is_end").argmax())
    return Segment.of_own_tree(run_tree, column("parent"), column("depth"), splits, column("sums").T, end)
