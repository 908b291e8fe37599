"""`Explorer`: a dataset that stays open, so that a tree can be edited in memory, one node at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.errors import InputError, speaking
from ..base.messages import _
from ..base.text import Progress
from ..learn.follow import descend_to, lineage
from ..learn.grow import grow
from ..learn.levels import Level, grafted
from ..learn.methods.id3 import Id3
from ..learn.plan import Plan
from ..learn.propose import propose
from ..learn.steer import check_followed
from ..model.arrays import Flags
from ..model.reasons import Growth
from ..model.tree import Tree
from ..model.words import value_words
from .edit import Edit, check_in_tree
from .fit import Fit, Learned, fit, pruned
from .folder import Identity, check_folder, claim_folder, source_identity, write_run
from .prepare import Dataset

# The branches that lead from the root to a node. An edit elsewhere may change a node's number, but not this.
Key = tuple[int, ...]


class Candidate(NamedTuple):
    """One attribute's best split at a node."""

    attribute: str
    branches: tuple[str, ...]  # each one's label, such as `<= 15` or `EV, MQ`
    threshold: float | None  # for a date, seconds since 1970
    gain: float  # for a numeric target, the fall in variance
    score: float | None  # the figure that the method compares, or None if it would not allow the split


class _State(NamedTuple):
    """All that an edit changes, and so all that `undo` puts back."""

    dataset: Dataset  # with the settings and the plan from which `fit` grows this tree again
    learned: Learned
    method: Id3

    @classmethod
    def of(cls, dataset: Dataset, made: Fit) -> "_State":
        chosen = replace(made.settings, folds=dataset.settings.folds)
        return cls(replace(dataset, settings=chosen), made.whole, made.method)


class EditedTree:
    """A tree under edit. Nodes are numbered level by level, as in the run that `save` writes."""

    def __init__(self, dataset: Dataset, progress: Progress, *, grows_later: bool = False) -> None:
        """With `grows_later`, the first tree grows only when it is needed, which may be for `save`."""
        self._progress, self._is_closed = progress, False
        # Closes the engines and removes the temporary files.
        self.release: Callable[[], object] = lambda: None
        self._statements_to_keep, self._unedited = len(dataset.local.log), dataset
        self._known_states: list[_State] = []
        if not grows_later:
            self._grow_first_tree()

    def _grow_first_tree(self) -> None:
        dataset, settings = self._unedited, self._unedited.settings
        # Folds are only for `save`, unless they have to choose α.
        needs_folds = (
            settings.prune == "ccp" and settings.alpha is None and "validation" not in dataset.held_out
        )
        with self._working(dataset):
            self._known_states.append(self._fitted(dataset, settings.folds if needs_folds else 0))

    @property
    def _states(self) -> list[_State]:
        if not self._known_states:
            self._grow_first_tree()
        return self._known_states

    def _fitted(self, dataset: Dataset, folds: int = 0) -> _State:
        made = fit(dataset, replace(dataset.settings, folds=folds), dataset.plan, self._progress)
        return _State.of(dataset, made)

    @property
    def dataset(self) -> Dataset:
        return self._known_states[-1].dataset if self._known_states else self._unedited

    @property
    def tree(self) -> Tree:
        return self._states[-1].learned.tree

    @property
    def is_planned(self) -> Flags:
        """The nodes that were set by hand, and the nodes that lead to them."""
        return self._states[-1].learned.grown.is_planned

    def candidates(self, node: int | Key) -> list[Candidate]:
        """Every attribute's best split of a node's rows, best first. The node may be a leaf."""
        (dataset, learned, method), node = self._states[-1], self._number(node)
        with self._working(dataset), dataset.counter(dataset.settings) as counter:
            check_in_tree(self.tree, node)
            descend_to(self.tree, node, counter)
            nodes = Level.at_node(learned.grown, node, method, Plan()).open_nodes()
            found = propose(counter.count(), nodes, method, counter, may_all_win=True)
        choice, candidates = method.choose(found), []
        order = np.lexsort(
            (-found.gains.gain[0], -choice.score[0], np.arange(len(self.tree.attributes)) != choice.winner[0])
        )
        for position in order[found.gains.branches[0, order] > 1].tolist():
            attribute, split = self.tree.attributes[position], found.split(0, position)
            conditions = map(split.condition, range(len(split.codes)))
            candidates.append(
                Candidate(
                    attribute.name,
                    tuple(value_words(attribute, condition, dataset.lang) for condition in conditions),
                    split.thresholds[0] if split.thresholds and not attribute.is_coded else None,
                    float(found.gains.gain[0, position]),
                    None if choice.barred[0, position] else float(choice.score[0, position]),
                )
            )
        return candidates

    def split(self, node: int | Key, on: str, at: object = None) -> None:
        """Split a node on a column, and grow afresh below it. `at` is a threshold, or one side's values."""
        self._edit(Edit(self._number(node), on, at))

    def prune(self, node: int | Key) -> None:
        """Make a node a leaf."""
        self._edit(Edit(self._number(node), leaf=True))

    def resize(self, max_leaves: int | None) -> None:
        """Keep the best subtree with at most so many leaves, or with None the whole pruned tree."""
        dataset, learned, method = self._states[-1]
        with self._working(dataset):
            dataset = _limited(dataset, max_leaves)
            if method.stops_early:  # how far the tree grows depends on the limit
                self._states.append(self._fitted(dataset))
            else:
                self._states.append(_State(dataset, pruned(dataset, dataset.settings, learned.grown), method))

    def regrow(
        self, node: int | None, *, on: str | None = None, at: object = None, max_leaves: int | None = None
    ) -> None:
        """All that one `gaintree regrow` does, as one edit. A node with no column to split on is a leaf."""
        if node is None:
            self.resize(max_leaves)
        else:
            self._edit(Edit(self._number(node), on, at, leaf=on is None), max_leaves)

    def undo(self) -> None:
        """Take back the latest `split`, `prune` or `resize`."""
        with self._working(self._states[-1].dataset):
            if len(self._states) == 1:
                raise InputError(_("There is no edit to undo."))
        self._states.pop()

    def key(self, node: int) -> Key:
        """The node's lasting identity, which `candidates`, `split` and `prune` take in place of a number."""
        return tuple(map(self.tree.branch, lineage(self.tree, self._number(node))[1:]))

    def node(self, key: Key) -> int | None:
        """The number that a `key` has now, or None if its node is not in the tree."""
        node = 0
        for branch in key:
            if branch not in range(len(children := self.tree.children(node))):
                return None
            node = children[branch]
        return node

    def _number(self, node: int | Key) -> int:
        found = self.node(node) if isinstance(node, tuple) else None
        with speaking(self._states[-1].dataset.lang):
            return self.tree.checked(node) if found is None else found

    def _edit(self, edit: Edit, max_leaves: int | None = None) -> None:
        (dataset, learned, method), tree, node = self._states[-1], self.tree, edit.node
        with self._working(dataset):
            edit.check(tree)
            dataset = dataset if max_leaves is None else _limited(dataset, max_leaves)
            own_plan = edit.own_plan(dataset.table, tree.missing)
            dataset = edit.applied_to(dataset, tree, learned.grown.growth == Growth.BY_HAND)
            if method.stops_early and dataset.settings.max_leaves:
                # The branches compete for the leaves, so an edit changes how far the others grow.
                self._states.append(self._fitted(dataset))
                return
            with dataset.counter(dataset.settings) as counter:
                descend_to(tree, node, counter)
                start = Level.at_node(learned.grown, node, method, own_plan)
                [subtree] = grow(start, counter, method, check_followed)
            grown = grafted(learned.grown, node, subtree)
            self._states.append(_State(dataset, pruned(dataset, dataset.settings, grown), method))

    def save_to(self, out: Path, *, no_report: bool | None) -> Path:
        """Fit the whole tree again, now with its folds, and write the run's folder."""
        dataset = self.dataset
        no_report = dataset.options.no_report if no_report is None else no_report
        options = replace(dataset.options, out=out, no_report=no_report)
        if dataset.origin.source_id:
            identity = Identity.of(dataset.origin)
        else:
            identity = source_identity(dataset.source, options, out.resolve().parent)
        with self._working(dataset), claim_folder(out, options, identity, self._progress) as place:
            check_folder(place.folder, dataset.source, options)
            opening = nullcontext(replace(dataset, options=options))
            return write_run(place, opening, self._progress, on_fit=self._keep_first_tree)

    def _keep_first_tree(self, made: Fit) -> None:
        if not self._known_states:
            self._known_states.append(_State.of(self._unedited, made))

    @contextmanager
    def _working(self, dataset: Dataset) -> Iterator[None]:
        """Errors speak the table's language, and a saved run's `queries` show none of the earlier edits."""
        with speaking(dataset.lang):
            if self._is_closed:
                raise InputError(_("This explorer is closed."))
            try:
                yield
            finally:
                del dataset.local.log[self._statements_to_keep :]

    def close(self) -> None:
        self._is_closed = True
        self.release()


def _limited(dataset: Dataset, max_leaves: int | None) -> Dataset:
    options = replace(dataset.options, max_leaves=max_leaves)
    return replace(
        dataset, options=options, settings=replace(dataset.settings, max_leaves=options.max_leaves)
    )
