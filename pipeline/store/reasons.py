"""Why a node is a leaf, or why its attribute won, in words."""

from collections.abc import Mapping, Sequence

from ..learn.c45 import MIN_BRANCH_ROWS
from ..learn.grow import Grown, Outcome
from ..learn.prune import Decisions
from ..learn.rules import Rules
from ..text import Phrase

_WON = {
    "gain": Phrase("highest gain", "信息增益最大"),
    "gain-ratio": Phrase("highest gain ratio", "增益率最大"),
    "gini": Phrase("lowest Gini index", "基尼指数最小"),
}
_AMONG_ABOVE_AVERAGE = Phrase(
    "highest gain ratio of those with at least the average gain", "在信息增益不低于平均值的属性中增益率最大"
)
_BY_COLUMN_ORDER = Phrase(
    "{}; tied with {}, and first in column order", "{}；与 {} 并列，按列的顺序取最靠前者"
)
_BY_PREFERENCE = Phrase("{}; tied with {}, and chosen by --prefer", "{}；与 {} 并列，按 --prefer 选定")
_PRUNED = {
    "mdl": Phrase(
        "pruned (mdl): {} bits as a leaf, {} as a split", "已剪枝（mdl）：作叶结点需 {} 比特，划分需 {} 比特"
    ),
    "pessimistic": Phrase(
        "pruned (pessimistic): {} errors expected as a leaf, {} as a split",
        "已剪枝（悲观剪枝）：作叶结点估计错 {} 个，划分估计错 {} 个",
    ),
    "collapse": Phrase(
        "pruned (collapse): {} training errors as a leaf, {} as a split",
        "已剪枝（合并）：作叶结点错 {} 个训练样本，划分错 {} 个",
    ),
    "pre": Phrase(
        "pruned (pre): {} validation errors as a leaf, {} as a split",
        "已剪枝（预剪枝）：作叶结点错 {} 个验证样本，划分错 {} 个",
    ),
    "post": Phrase(
        "pruned (post): {} validation errors as a leaf, {} as a split",
        "已剪枝（后剪枝）：作叶结点错 {} 个验证样本，划分错 {} 个",
    ),
}


def _why_won(rules: Rules) -> Phrase:
    if rules.method == "c45" and rules.criterion == "gain-ratio":
        return _AMONG_ABOVE_AVERAGE
    if rules.spreads and rules.criterion == "gini":
        return Phrase("greatest fall in the Gini index", "基尼指数降幅最大")
    return _WON[rules.criterion]


def _stops(rules: Rules) -> dict[int, Phrase]:
    least = 2 * MIN_BRANCH_ROWS
    return {
        Outcome.NO_ROWS: Phrase("no rows: it takes its parent's prediction", "没有样本：沿用父结点的类别"),
        Outcome.PURE: Phrase("pure: all rows have one class", "纯结点：样本全属同一类别"),
        Outcome.EXHAUSTED: Phrase("attributes exhausted: none is left", "属性已用完"),
        Outcome.INSEPARABLE: Phrase(
            "attributes exhausted: none separates the rows", "属性已用完：剩余属性都无法区分这些样本"
        ),
        Outcome.ONLY_BY_CHANCE: Phrase(
            "only attributes with many values are left, and they gain no more than by chance",
            "只剩取值很多的属性，而它们的增益不超过偶然所得",
        ),
        Outcome.MAX_DEPTH: Phrase(f"at --max-depth {rules.max_depth}", f"已达 --max-depth {rules.max_depth}"),
        Outcome.MIN_SPLIT: Phrase(
            f"fewer rows than --min-split {rules.min_split}", f"样本数少于 --min-split {rules.min_split}"
        ),
        Outcome.MIN_GAIN: Phrase(
            f"the best split gains less than --min-gain {rules.min_gain}",
            f"最优划分的增益小于 --min-gain {rules.min_gain}",
        ),
        Outcome.TOO_FEW_FOR_C45: Phrase(
            f"fewer than the {least} rows that C4.5 splits", f"C4.5 不划分少于 {least} 个样本的结点"
        ),
        Outcome.NO_GAIN_FOR_C45: Phrase(
            f"no split gains anything and has two branches of {MIN_BRANCH_ROWS} rows",
            f"没有既有增益、又有两个分支各含 {MIN_BRANCH_ROWS} 个样本的划分",
        ),
    }


def node_reasons(
    grown: Grown, rules: Rules, ties: Mapping[int, tuple[int, ...]], decisions: Sequence[Decisions]
) -> list[Phrase]:
    won = _why_won(rules)
    by_outcome = {**_stops(rules), Outcome.SPLIT: won}
    reasons = [by_outcome[outcome] for outcome in grown.outcome.tolist()]

    attributes = grown.tree.attributes
    for node, tied in ties.items():
        if reasons[node] is won:
            winner = int(grown.tree.attribute[node])
            others = [attributes[other].name for other in tied if other != winner]
            how = _BY_PREFERENCE if winner in rules.preferred else _BY_COLUMN_ORDER
            reasons[node] = Phrase(
                how.en.format(won.en, ", ".join(others)), how.zh.format(won.zh, "、".join(others))
            )
    for made in decisions:
        for node, *figures in zip(
            made.node[made.cut], made.as_leaf[made.cut], made.as_split[made.cut], strict=True
        ):
            shown = [f"{figure:z.2f}".removesuffix(".00") for figure in figures]
            reasons[node] = Phrase(*(words.format(*shown) for words in _PRUNED[made.rule]))
    return reasons
