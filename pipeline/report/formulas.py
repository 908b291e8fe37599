"""Stored figures as text: the formulas with their numbers put in, and the sentences around them.

A formula is its right-hand side, ending in the result: `6/17 = 0.3529`. The text is not escaped.
"""

import math
from collections.abc import Mapping, Sequence

from ..text import Language, Phrase, count
from ..tree import Tree
from .steps import Branch, Candidate, Decision, NodeSteps

STEP_TITLES = (
    Phrase("Count the rows of each value", "统计各取值的样本数"),
    Phrase("Count them by class", "按类别统计"),
    Phrase("Entropy of each value", "各取值的信息熵"),
    Phrase("Weight of each value", "各取值的权重"),
    Phrase("Information gain", "信息增益"),
)
GAIN = "Gain(D, a) = Ent(D) − Σ |Dᵛ|/|D| × Ent(Dᵛ)"
SPREAD_GAIN = "Gain(D, a) = ρ × (Ent(D̃) − Σ |Dᵛ|/|D̃| × Ent(Dᵛ))"
SPLIT_INFO = "IV(a) = −Σ |Dᵛ|/|D| × log₂(|Dᵛ|/|D|)"
GAIN_RATIO = "Gain_ratio(D, a) = Gain(D, a) / IV(a)"
GINI = "Gini(Dᵛ) = 1 − Σ pₖ²"
GINI_FALL = "ρ × (Gini(D̃) − Gini_index)"
GINI_INDEX = "Gini_index(D, a) = Σ |Dᵛ|/|D| × Gini(Dᵛ)"
CRITERION_NAMES = {
    "gain": Phrase("information gain", "信息增益"),
    "gain-ratio": Phrase("gain ratio", "增益率"),
    "gini": Phrase("Gini index", "基尼指数"),
}
PRUNING_NAMES = {
    "none": Phrase("no pruning", "不剪枝"),
    "mdl": Phrase("pruning by description length (mdl)", "最小描述长度剪枝（mdl）"),
    "pessimistic": Phrase("pessimistic pruning", "悲观剪枝"),
    "collapse": Phrase("C4.5's collapsing", "C4.5 的子树合并"),
    "pre": Phrase("pre-pruning", "预剪枝"),
    "post": Phrase("post-pruning", "后剪枝"),
}
NOT_BEST_THRESHOLD = Phrase(
    "No threshold of this attribute could beat the winner, so its search stopped early: "
    "its own best threshold may score a little better than the one shown.",
    "该属性的任何划分点都不可能胜出，搜索因此提前结束：它的最优划分点可能比这里列出的略好。",
)
_COMPARED = {
    "mdl": Phrase(
        "describing the labels takes {leaf} bits as a leaf and {split} bits as a split",
        "描述这些样本的类别，作叶结点需 {leaf} 比特，划分需 {split} 比特",
    ),
    "pessimistic": Phrase(
        "{leaf} errors are expected as a leaf and {split} as a split, which must save more than 0.1",
        "作叶结点估计错 {leaf} 个，划分估计错 {split} 个（划分须少错 0.1 个以上）",
    ),
    "collapse": Phrase(
        "{leaf} training errors as a leaf and {split} as a split",
        "作叶结点错 {leaf} 个训练样本，划分错 {split} 个",
    ),
}
_VALIDATED = Phrase(
    "of the {rows} validation rows that reach this node, a leaf gets {leaf} right ({leaf_rate}) "
    "and the split {split} ({split_rate})",
    "到达此结点的 {rows} 个验证样本中，"
    "作叶结点判对 {leaf} 个（{leaf_rate}），划分判对 {split} 个（{split_rate}）",
)
_MOST_TERMS = 8


def figure(number: float) -> str:
    """Four places, or two digits of a figure that is too small for that."""
    return f"{number:.1e}" if 1e-12 < abs(number) < 5e-5 else f"{number:z.4f}"


def percent(share: float) -> str:
    """One place, with more where that would read as none or all."""
    edge = min(share, 1 - share)
    places = 1 if edge >= 5e-4 or edge < 1e-12 else -math.floor(math.log10(edge * 100))
    return f"{share:z.{places}%}"


def listing(items: Sequence[str], lang: Language, most: int = 8) -> str:
    """`a, b, c and 4 more`"""
    shown = Phrase(", ", "、").say(lang).join(items[:most])
    if len(items) <= most:
        return shown
    return Phrase(f"{shown} and {len(items) - most:,} more", f"{shown} 等 {len(items):,} 项").say(lang)


def _terms(terms: Sequence[str], sign: str = " + ") -> str:
    if len(terms) > _MOST_TERMS:
        terms = [*terms[: _MOST_TERMS - 2], "…", terms[-1]]
    return sign.join(terms)


def _shares(parts: Sequence[float]) -> list[str]:
    whole = count(sum(parts))
    return [f"{count(part)}/{whole}" for part in parts if part]


def entropy_formula(counts: Sequence[float], entropy: float) -> str:
    """Ent(D) = −Σ pₖ log₂ pₖ"""
    return f"−({_terms([f'{share} × log₂({share})' for share in _shares(counts)])}) = {figure(entropy)}"


def gini_formula(counts: Sequence[float], gini: float) -> str:
    """Gini(D) = 1 − Σ pₖ²"""
    return f"1 − {_terms([f'({share})²' for share in _shares(counts)], ' − ')} = {figure(gini)}"


def known_rows(candidate: Candidate) -> float:
    return sum(branch.n for branch in candidate.known)


def known_counts(candidate: Candidate) -> list[float]:
    return [sum(column) for column in zip(*(branch.counts for branch in candidate.known), strict=True)]


def weight_formula(branch: Branch, rows: float) -> str:
    """|Dᵛ| / |D|, where `rows` is the candidate's `known_rows`."""
    return f"{count(branch.n)}/{count(rows)} = {figure(branch.weight or 0)}"


def known_share_formula(candidate: Candidate, steps: NodeSteps) -> str:
    """ρ = |D̃| / |D|"""
    return f"{count(known_rows(candidate))}/{count(steps.n)} = {figure(candidate.known_share)}"


def _weighted(candidate: Candidate, figures: Sequence[float | None]) -> str:
    shares = _shares([branch.n for branch in candidate.known])
    return _terms([f"{share} × {figure(each or 0)}" for share, each in zip(shares, figures, strict=True)])


def gain_formula(candidate: Candidate, *, with_terms: bool = True) -> str:
    """Gain(D, a) = ρ × (Ent(D) − Σ |Dᵛ| / |D| × Ent(Dᵛ)), with ρ only where rows are spread."""
    after = figure(candidate.conditional_entropy)
    if with_terms and candidate.known:
        after = f"({_weighted(candidate, [branch.entropy for branch in candidate.known])})"
    fall = f"{figure(candidate.known_entropy)} − {after}"
    if candidate.spread:
        fall = f"{figure(candidate.known_share)} × ({fall})"
    return f"{fall} = {figure(candidate.gain)}"


def split_info_formula(candidate: Candidate) -> str:
    """IV(a) = −Σ |Dᵛ| / |D| × log₂(|Dᵛ| / |D|)"""
    return entropy_formula([branch.n for branch in candidate.branches], candidate.split_info)


def gain_ratio_formula(candidate: Candidate) -> str:
    """Gain_ratio(D, a) = Gain(D, a) / IV(a), after what C4.5 charges for a threshold."""
    gain = figure(candidate.gain)
    if candidate.threshold_cost is not None:
        gain = f"({gain} − {figure(candidate.threshold_cost)})"
    result = "=" if candidate.split_info else "→"
    return f"{gain} / {figure(candidate.split_info)} {result} {figure(candidate.gain_ratio)}"


def gini_fall_formula(candidate: Candidate) -> str:
    """ρ × (Gini(D̃) − Gini_index)"""
    terms = f"{figure(candidate.known_share)} × ({figure(candidate.known_gini)} − {figure(candidate.gini)})"
    return f"{terms} = {figure(candidate.gini_fall)}"


def gini_index_formula(candidate: Candidate) -> str:
    """Gini_index(D, a) = Σ |Dᵛ| / |D| × Gini(Dᵛ)"""
    terms = _weighted(candidate, [branch.gini for branch in candidate.known])
    return f"{terms or 0} = {figure(candidate.gini)}"


def sum_check(parts: Sequence[float], whole: float) -> str:
    """A self-check: `6 + 6 + 5 = 17 ✓`."""
    verdict = "✓" if math.isclose(sum(parts), whole, rel_tol=1e-9) else f"≠ {count(whole)} ✗"
    return f"{_terms([count(part) for part in parts])} = {count(sum(parts))} {verdict}"


def pruning_sentence(decision: Decision, lang: Language) -> str:
    """The two figures that were compared, and what followed."""
    rule, as_leaf, as_split, cut, rows = decision
    if rule in _COMPARED:
        leaf, split = (f"{each:z,.2f}".removesuffix(".00") for each in (as_leaf, as_split))
        compared = _COMPARED[rule].say(lang).format(leaf=leaf, split=split)
    elif rows:
        leaf_right, split_right = rows - as_leaf, rows - as_split
        compared = _VALIDATED.say(lang).format(
            rows=count(rows),
            leaf=count(leaf_right),
            split=count(split_right),
            leaf_rate=percent(leaf_right / rows),
            split_rate=percent(split_right / rows),
        )
    else:
        compared = Phrase("no validation row reaches this node", "没有验证样本到达此结点").say(lang)
    if rule == "pre" and cut:
        outcome = Phrase("Splitting is no better, so the node stays a leaf", "划分不能提高精度，禁止划分")
    elif rule == "post" and not cut:
        outcome = Phrase("Cutting is no better, so the split stays", "剪枝不能提高精度，保留划分")
    else:
        outcome = Phrase("The split is cut", "剪枝") if cut else Phrase("The split stays", "保留划分")
    name = PRUNING_NAMES[rule]
    return Phrase(
        f"{name.en[0].upper()}{name.en[1:]}: {compared}. {outcome.en}.",
        f"{name.zh}：{compared}。{outcome.zh}。",
    ).say(lang)


def ineligible_reason(candidate: Candidate, method: str, lang: Language) -> str:
    """Why a candidate that is not `eligible` could not be chosen."""
    if len(candidate.known) < 2:
        reason = Phrase("does not separate the rows", "无法区分这些样本")
    elif method != "c45":
        reason = Phrase("many values, and no more gain than by chance", "取值很多，增益不超过偶然所得")
    elif sum(branch.n > 2 - 1e-6 for branch in candidate.known) < 2:
        reason = Phrase("lacks two branches of 2 rows", "含 2 个样本的分支不足两个")
    elif candidate.threshold_cost is not None and candidate.gain <= candidate.threshold_cost + 1e-6:
        reason = Phrase("gains less than its threshold costs", "增益不抵划分点的代价")
    else:
        reason = Phrase("gain below C4.5's average", "信息增益低于 C4.5 的平均值")
    return reason.say(lang)


def candidate_remark(candidate: Candidate, method: str, lang: Language) -> str:
    """Whether a candidate won, tied, or could not be chosen."""
    if candidate.chosen:
        return (
            Phrase("← chosen, in a tie", "← 并列，选中") if candidate.tied else Phrase("← chosen", "← 选中")
        ).say(lang)
    if candidate.tied:
        return Phrase("tied", "并列").say(lang)
    return "" if candidate.eligible else ineligible_reason(candidate, method, lang)


def class_tie_sentence(tree: Tree, node: int, settings: Mapping[str, str], lang: Language) -> str | None:
    """How the prediction was settled, where classes tie for the most rows."""
    counts, prediction = tree.counts[node].tolist(), tree.label(node)
    most = max(counts)
    tied = [label for label, n in zip(tree.labels, counts, strict=True) if math.isclose(n, most)]
    if len(tied) < 2 or not most:
        return None
    follows_id3 = settings["method"] != "c45"
    if follows_id3 and settings["positive_given"] == "true" and prediction == settings["positive"]:
        how = Phrase("it is the --positive class", "它是 --positive 指定的正类")
    elif follows_id3 and node and prediction == tree.label(int(tree.parent[node])):
        how = Phrase("it is the parent's prediction", "它是父结点的类别")
    else:
        how = Phrase(
            "it sorts first; --positive can change that", "它按字符编码排在最前（可用 --positive 改变）"
        )
        how = how if follows_id3 else Phrase("it sorts first", "它按字符编码排在最前")
    names = listing(tied, lang)
    return Phrase(
        f"The classes {names} tie at {count(most)} each. {prediction} is taken because {how.en}.",
        f"类别 {names} 各有 {count(most)} 个样本。取 {prediction}，因为{how.zh}。",
    ).say(lang)
