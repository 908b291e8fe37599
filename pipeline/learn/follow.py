"""Sending other rows down a finished tree, on the counting path that grew it."""

import numpy as np

from ..tree import NO_SPLIT, Floats, Tree
from .counts import Routes, RowCounter


def counts_at_nodes(tree: Tree, counter: RowCounter) -> Floats:
    """The classes of the counter's rows that reach each node, as nodes × classes."""
    levels = [counter.classes()]
    for above, level in zip(tree.levels, tree.levels[1:], strict=False):
        attribute = np.where(tree.is_split[above], tree.attribute[above], NO_SPLIT)
        if levels[-1].any() and tree.is_split[above].any():
            parent = tree.parent[level]
            share = tree.n[level] / tree.n[parent]
            rows = levels[-1].sum()
            counter.descend(
                Routes(attribute, tree.threshold[above], parent - above.start, tree.code[level], share, rows)
            )
            levels.append(counter.classes())
        else:
            levels.append(np.zeros((len(levels[0]), level.stop - level.start)))
    return np.concatenate(levels, axis=1).T
