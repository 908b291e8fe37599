"""What became of a node, in sentences: why its attribute won or it is a leaf, and what pruning found."""

from ...base.messages import Message, _, sentences
from ...learn.methods import METHODS
from ...learn.prune import RULES
from ...learn.prune.rule import Decision
from ...model.classes import Classes
from ...model.settings import RULES_ON_VALIDATION
from ...model.target import Target
from ...store.run_file import RunFile
from ..node_steps import Candidate, NodeSteps
from ..overview import is_comparison
from ..wording import listing, rounded

_BARRED = {
    "inseparable": _("does not separate the rows"),
    "by_chance": _("many values, and no more gain than by chance"),
    "min_leaf": _("a branch would have fewer rows than --min-leaf"),
    "small_branches": _("lacks two branches of 2 rows"),
    "threshold_cost": _("gains less than its threshold costs"),
    "below_average": _("gain below C4.5's average"),
}


def verdict(run: RunFile, steps: NodeSteps) -> list[Message]:
    tree, node = run.tree, steps.node
    children, is_pruned_here = tree.grown_children(node), bool(tree.cut[node])
    as_grown, once_pruned = _as_a_leaf(run, steps)
    if not children:
        said = [as_grown]
    else:
        split = steps.winner.title if steps.winner else tree.split_attribute(node).name
        said = [
            _("The best split is on {split}: {why}.", split=split, why=steps.growth)
            if is_pruned_here
            else _("Split on {split}: {why}.", split=split, why=steps.growth)
        ]
    if steps.average_gain is not None:
        said.append(
            _(
                "The average gain, less the costs of any thresholds, is {average}.",
                average=rounded(steps.average_gain),
            )
        )
    for decision in steps.decisions:
        said += [_pruning(run, node, decision), *_rows_right(decision)]
        if tree.target.is_weighted and decision.rule in RULES_ON_VALIDATION and decision.judged_rows:
            said.append(_("For these figures, the validation rows' weights are scaled to a mean of 1."))
    if is_pruned_here:
        said.append(once_pruned)
    if steps.n and (not children or is_pruned_here):
        said += _cheapest(tree.target, steps)
    # At a split the prediction matters only to pruning, and to a branch that has no rows.
    if steps.class_tie and (not children or steps.decisions or not tree.n[children].all()):
        said.append(_tie_between_classes(run, steps))
    if steps.status == "pruned":
        while tree.pruned[node]:
            node = int(tree.parent[node])
        said.append(
            _("This node is not in the final tree: pruning made node {node}, above it, a leaf.", node=node)
        )
    return said


def _as_a_leaf(run: RunFile, steps: NodeSteps) -> tuple[Message, Message]:
    """What the node answers: where growth stopped at it, and where pruning made it a leaf."""
    label, why = steps.prediction, steps.growth
    if is_comparison(run):
        return (
            _("A leaf, with the result {label} ({why}).", label=label, why=why),
            _("So it is a leaf, with the result {label}.", label=label),
        )
    return (
        _("A leaf that predicts {label} ({why}).", label=label, why=why),
        _("So it is a leaf that predicts {label}.", label=label),
    )


def why_barred(candidate: Candidate) -> Message | None:
    """Why a candidate could not be chosen."""
    return None if candidate.barred is None else _BARRED[candidate.barred]


def standing(candidate: Candidate) -> Message | None:
    """Whether a candidate won, tied, or could not be chosen."""
    if candidate.chosen and candidate.by_hand:
        return _("← set by hand")
    if candidate.chosen:
        return _("← chosen, in a tie") if candidate.tied else _("← chosen")
    return _("tied") if candidate.tied else why_barred(candidate)


def _pruning(run: RunFile, node: int, decision: Decision) -> Message:
    rule = RULES[decision.rule]
    outcome = rule.if_cut if decision.cut else rule.if_kept
    if run.is_planned[node]:
        outcome = _("Pruning keeps what is set by hand, and the splits that lead to it.")
    return _(
        "{rule}: {comparison}. {outcome}",
        rule=rule.title,
        comparison=rule.comparison(decision, run.tree.target),
        outcome=outcome,
    )


def _rows_right(decision: Decision) -> list[Message]:
    if decision.right_as_leaf is None or decision.right_as_split is None:
        return []
    leaf, split = (numbers or _("none") for numbers in (decision.right_as_leaf, decision.right_as_split))
    return [
        _("The validation rows that a leaf gets right: {leaf}. The split: {split}.", leaf=leaf, split=split)
    ]


def _stakes(target: Target, steps: NodeSteps) -> list[float]:
    """What it would cost to miss the node's rows of each class."""
    costs = target.costs if isinstance(target, Classes) else ()
    return [n * cost for n, cost in zip(steps.counts, costs or [1] * len(steps.counts), strict=True)]


def _cheapest(target: Target, steps: NodeSteps) -> list[Message]:
    """A sentence on why the node does not predict its commonest class, if --cost overrules that."""
    labels = target.attribute.values
    if not steps.counts or steps.counts[own := labels.index(str(steps.prediction))] == max(steps.counts):
        return []
    commonest, stakes = steps.counts.index(max(steps.counts)), _stakes(target, steps)
    if steps.counts == tuple(stakes):  # the counts differ only by rounding
        return []
    return [
        _(
            "{commonest} is commoner, but predicting it would cost {high:count}, "
            "and predicting {label} costs {low:count}.",
            commonest=labels[commonest],
            high=sum(stakes) - stakes[commonest],
            label=steps.prediction,
            low=sum(stakes) - stakes[own],
        )
    ]


def _tie_between_classes(run: RunFile, steps: NodeSteps) -> Message:
    match steps.class_tie:
        case "positive":
            why = _("it is the --positive class")
        case "parent":
            why = _("it is the parent's prediction")
        case _ if METHODS[run.record.settings.method].favours_positive:
            why = _("it sorts first; --positive can change that")
        case _:
            why = _("it sorts first")
    target = run.tree.target
    most = max(_stakes(target, steps))
    tied = listing([run.tree.labels[code - 1] for code in steps.tied_classes or ()])
    if not target.loss_is_errors:
        tie = _("The classes {classes} tie: missing any one of them costs {n:count}.", classes=tied, n=most)
    elif target.is_weighted:
        tie = _("The classes {classes} tie at a weight of {n:count} each.", classes=tied, n=most)
    else:
        tie = _("The classes {classes} tie at {n:count} each.", classes=tied, n=most)
    return sentences(tie, _("{label} is taken because {why}.", label=steps.prediction, why=why))
