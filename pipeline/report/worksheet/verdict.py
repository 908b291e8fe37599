"""What became of a node, in sentences: why its attribute won or it is a leaf, and what pruning found."""

import math

from ...messages import Message, _, verbatim
from ...model.classes import Classes
from ...model.target import Target
from ...store.run_file import RunFile
from ..steps import Candidate, Decision, NodeSteps
from ..wording import listing, measured, percent, rounded

_BARRED = {
    "inseparable": _("does not separate the rows"),
    "by_chance": _("many values, and no more gain than by chance"),
    "min_leaf": _("a branch would have fewer rows than --min-leaf"),
    "small_branches": _("lacks two branches of 2 rows"),
    "threshold_cost": _("gains less than its threshold costs"),
    "below_average": _("gain below C4.5's average"),
}
_PRUNING_RULES = {
    "mdl": _("Pruning by description length (mdl)"),
    "pessimistic": _("Pessimistic pruning"),
    "collapse": _("C4.5's collapsing"),
    "pre": _("Pre-pruning"),
    "post": _("Post-pruning"),
    "ccp": _("Weakest-link pruning"),
    "max-leaves": verbatim("--max-leaves"),
}


def verdict(run: RunFile, steps: NodeSteps) -> list[Message]:
    tree, node, label = run.tree, steps.node, steps.prediction
    children, is_pruned_here = tree.grown_children(node), bool(tree.cut[node])
    if not children:
        said = [_("A leaf that predicts {label} ({why}).", label=label, why=steps.growth)]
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
        said += [_pruning(decision, tree.target), *_rows_right(decision)]
    if is_pruned_here:
        said.append(_("So it is a leaf that predicts {label}.", label=label))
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


def why_barred(candidate: Candidate) -> Message | None:
    """Why a candidate could not be chosen."""
    return None if candidate.barred is None else _BARRED[candidate.barred]


def standing(candidate: Candidate) -> Message | None:
    """Whether a candidate won, tied, or could not be chosen."""
    if candidate.chosen:
        return _("← chosen, in a tie") if candidate.tied else _("← chosen")
    return _("tied") if candidate.tied else why_barred(candidate)


def _pruning(decision: Decision, target: Target) -> Message:
    rule, is_pruned = decision.rule, decision.cut
    if rule == "pre" and is_pruned:
        outcome = _("Splitting is no better, so the node stays a leaf.")
    elif rule == "post" and not is_pruned:
        outcome = _("Cutting is no better, so the split stays.")
    else:
        outcome = _("The split is cut.") if is_pruned else _("The split stays.")
    return _(
        "{rule}: {comparison}. {outcome}",
        rule=_PRUNING_RULES[rule],
        comparison=_other_comparison(decision, target) or _comparison(decision),
        outcome=outcome,
    )


def _rows_right(decision: Decision) -> list[Message]:
    if decision.right_as_leaf is None or decision.right_as_split is None:
        return []
    leaf, split = (numbers or _("none") for numbers in (decision.right_as_leaf, decision.right_as_split))
    return [
        _("The validation rows that a leaf gets right: {leaf}. The split: {split}.", leaf=leaf, split=split)
    ]


def _other_comparison(decision: Decision, target: Target) -> Message | None:
    """The two figures, where they are not of rows that are simply right or wrong."""
    figures = {"leaf": measured(decision.as_leaf), "split": measured(decision.as_split)}
    is_validated = decision.rule in ("pre", "post") and decision.judged_rows
    if isinstance(target, Classes):
        words = _("on the validation rows a leaf costs {leaf} and the split {split}", **figures)
        return words if is_validated and target.costs else None
    if is_validated:
        return _(
            "on the validation rows the squared error is {leaf} as a leaf and {split} as a split", **figures
        )
    if decision.rule == "mdl":
        return _(
            "the fall in squared error is worth {saved:,.2f} bits, "
            "and describing the splits takes {spent:,.2f}",
            saved=decision.as_leaf,
            spent=decision.as_split,
        )
    words = _("the training loss is {leaf} as a leaf and {split} as a split", **figures)
    return words if decision.rule in ("ccp", "max-leaves") else None


def _stakes(target: Target, steps: NodeSteps) -> list[float]:
    """What it would cost to miss the node's rows of each class."""
    costs = target.costs if isinstance(target, Classes) else ()
    return [n * cost for n, cost in zip(steps.counts, costs or [1] * len(steps.counts), strict=True)]


def _cheapest(target: Target, steps: NodeSteps) -> list[Message]:
    """Where --cost overrules the commonest class."""
    labels = target.attribute.values
    if not steps.counts or steps.counts[own := labels.index(steps.prediction)] == max(steps.counts):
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


def _comparison(decision: Decision) -> Message:
    """The two figures that a pruning rule compared."""
    leaf, split = (f"{each:z,.2f}".removesuffix(".00") for each in (decision.as_leaf, decision.as_split))
    match decision.rule:
        case "mdl":
            return _(
                "describing the labels takes {leaf} bits as a leaf and {split} bits as a split",
                leaf=leaf,
                split=split,
            )
        case "pessimistic":
            return _(
                "{leaf} errors are expected as a leaf and {split} as a split, which must save more than 0.1",
                leaf=leaf,
                split=split,
            )
        case "ccp" | "max-leaves":
            return _(
                "the training loss is {leaf} as a leaf and {split} as a split",
                leaf=rounded(decision.as_leaf),
                split=rounded(decision.as_split),
            )
        case "collapse":
            return _("{leaf} training errors as a leaf and {split} as a split", leaf=leaf, split=split)
    if not (rows := decision.judged_rows):
        return _("no validation row reaches this node")
    leaf_right, split_right = rows - decision.as_leaf, rows - decision.as_split
    return _(
        "of the {rows:count} validation rows that reach this node, a leaf gets {leaf:count} right "
        "({leaf_rate}) and the split {split:count} ({split_rate})",
        rows=rows,
        leaf=leaf_right,
        split=split_right,
        leaf_rate=percent(leaf_right / rows),
        split_rate=percent(split_right / rows),
    )


def _tie_between_classes(run: RunFile, steps: NodeSteps) -> Message:
    match steps.class_tie:
        case "positive":
            why = _("it is the --positive class")
        case "parent":
            why = _("it is the parent's prediction")
        case _ if run.settings["method"] == "c45":
            why = _("it sorts first")
        case _:
            why = _("it sorts first; --positive can change that")
    stakes = _stakes(run.tree.target, steps)
    most = max(stakes)
    return _(
        "The classes {classes} tie at {n:count} each. {label} is taken because {why}.",
        classes=listing(
            [label for label, n in zip(run.tree.labels, stakes, strict=True) if math.isclose(n, most)]
        ),
        n=most,
        label=steps.prediction,
        why=why,
    )
