"""What became of a node, in sentences: why its attribute won or it is a leaf, and what pruning found."""

import json

from ..store.run_file import RunFile
from ..text import Language, Phrase
from .formulas import class_tie_sentence, listing, pruning_sentence
from .steps import Candidate, NodeSteps


def verdict(run: RunFile, steps: NodeSteps, lang: Language) -> list[str]:
    tree, winner, reason = run.tree, steps.winner, steps.reason
    is_cut = bool(tree.cut[steps.node])
    sentences: list[Phrase] = []
    if winner is None:
        label = steps.prediction
        sentences.append(
            Phrase(f"A leaf that predicts {label} ({reason.en}).", f"叶结点，判为 {label}（{reason.zh}）。")
        )
    elif is_cut:
        sentences.append(_as_grown(run, steps, winner))
    else:
        sentences.append(
            Phrase(f"Split on {winner.title}: {reason.en}.", f"按 {winner.title} 划分：{reason.zh}。")
        )
    said = [sentence.say(lang) for sentence in sentences]
    said += [pruning_sentence(decision, lang) for decision in steps.decisions]
    if is_cut:
        label = steps.prediction
        said.append(
            Phrase(f"So it is a leaf that predicts {label}.", f"因此它是叶结点，判为 {label}。").say(lang)
        )
    # At a split the prediction matters only to pruning, and to a branch that has no rows.
    is_used = winner is None or steps.decisions or not tree.n[tree.grown_children(steps.node)].all()
    if is_used and (tie := class_tie_sentence(tree, steps.node, run.settings, lang)):
        said.append(tie)
    if steps.status == "pruned":
        above = steps.node
        while tree.pruned[above]:
            above = int(tree.parent[above])
        removed = Phrase(
            f"This node is not in the final tree: pruning made node {above}, above it, a leaf.",
            f"此结点不在最终的树中：它上方的结点 {above} 已被剪成叶结点。",
        )
        said.append(removed.say(lang))
    return said


def _as_grown(run: RunFile, steps: NodeSteps, winner: Candidate) -> Phrase:
    """The stored reason of a node that was cut is its pruning, so its tie is told from the candidates."""
    others = [each.attribute.name for each in steps.candidates if each.tied and not each.chosen]
    if not others:
        return Phrase(f"The best split is on {winner.title}.", f"最优划分是 {winner.title}。")
    is_preferred = winner.attribute.name in json.loads(run.settings["prefer"])
    how = (
        Phrase("chosen by --prefer", "按 --prefer 选定")
        if is_preferred
        else Phrase("first in column order", "按列的顺序取最靠前者")
    )
    return Phrase(
        f"The best split is on {winner.title}: tied with {listing(others, 'en')}, and {how.en}.",
        f"最优划分是 {winner.title}：与 {listing(others, 'zh')} 并列，{how.zh}。",
    )
