"""ID3, a level at a time. The trees of a cross-validation grow side by side, on the same queries."""

from collections.abc import Callable

from .candidates import Candidates
from .counts import RowCounter
from .levels import Grown, Level, separate_trees
from .methods.id3 import ChosenSplits, Id3
from .propose import propose
from .steer import follow_plans
from .stopping import EarlyStopping

# Called with each level's figures and choices, so that they can be stored.
Observer = Callable[[Candidates, ChosenSplits], None]


def grow(level: Level, counter: RowCounter, method: Id3, observe: Observer) -> list[Grown]:
    """Grow a tree from each node of a level. Other methods differ from ID3 only in their own files."""
    levels, stopping = [level], EarlyStopping(method, len(level.tree))
    while level.is_open.any():
        # Count the rows of each value and class, at every node that is not yet a leaf.
        counts = counter.count()

        # Propose each attribute's split, and work out its entropies, weights and gain.
        candidates = propose(counts, level.open_nodes(), method, counter)

        # Choose the best at each node, unless the user has said what the node is to be.
        candidates, choice = follow_plans(candidates, method.choose(candidates), method)
        choice = stopping.applied_to(candidates, choice)

        # Descend: each branch is a node of the next level. A pure one is a leaf, and its rows are finished.
        level, descent = level.split(candidates, choice, method, counter)
        observe(candidates, choice)
        levels.append(level)
        if level.is_open.any():
            counter.descend(descent)
            stopping.descend(descent)
    return separate_trees(levels, method)
